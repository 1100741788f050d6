"""Tells the letters that a proof has from foreign ones, and those from misspelt names."""

import re

from linlab.proofs.syntax.lexer import SIGMA, WORD
from linlab.proofs.syntax.names import GREEK, Vocabulary, spelling
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_SIGMA_OR_WORD = re.compile(rf"{SIGMA}|\^[Tt]\b|\.T|(?P<word>{WORD})")
_SYMBOL = "|".join([*sorted(GREEK.values(), key=len, reverse=True), r"[^\W\d_]"])
LETTER = re.compile(rf"(?:{_SYMBOL})(?:hat|bar|star|[\u0300-\u036f])?(?:_\{{?\w\}}?|[ᵢⱼ])?")


class Letters:
    """`vocabulary` has the student's names so far, beside the theorem's."""

    def __init__(self, theorem: ParsedTheorem, vocabulary: Vocabulary) -> None:
        self._theorem = theorem
        self._own = theorem.vocabulary
        self._vocabulary = vocabulary

    def is_taken(self, name: str) -> bool:
        vocabulary = self._vocabulary
        if vocabulary.knows(name) or vocabulary.reindexed(name):
            return True
        # `XXinv` is no product, since its function would have no argument.
        parts = vocabulary.resolve(name)
        return bool(parts and (vocabulary.exact(parts[-1]) or not vocabulary.function(parts[-1])))

    def foreign(self, text: str) -> tuple[frozenset[str], bool]:
        """The unknown letters of a formula, or none if it has another unknown word; and whether it
        is a general rule, such as `(AB)' = B'A'` or `Var(A y) = A Var(y) A'`.
        """
        sides: list[set[str]] = []
        has_own_names = False
        misspelt: set[str] = set()
        for side in re.split(r"(?<![ijk])=|[<>≤≥≠]", text):
            letters: set[str] = set()
            for word in filter(None, (match["word"] for match in _SIGMA_OR_WORD.finditer(side))):
                parts = [word] if self.is_taken(word) else LETTER.findall(word)
                if re.search(rf"\b{word[0]}\b", text) and parts[2:] and self.is_taken(word[1:]):
                    parts = [word[0], word[1:]]  # as in `2tS_{xy} + t^2`
                known = [part for part in parts if self.is_taken(part)]
                is_word = len(parts) > 3 or (
                    len(parts) == 3 and not word.isupper() and word.isalpha()
                )
                if "".join(parts) != word or is_word or (parts[1:] and self.is_misspelt(word)):
                    return frozenset(), False
                misspelt.update(spelling(part) for part in parts if self.is_misspelt(part))
                has_own_names |= any(self._is_quantity(part) for part in known)
                letters.update(spelling(part) for part in parts if part not in known)
            sides.append(letters)
        unknown = frozenset().union(*sides)
        # In `Σ a_i b_i`, b_i is as foreign as a_i, though the exercise has a b1.
        if misspelt and (has_own_names or misspelt == unknown):
            return frozenset(), False
        is_repeated = any(sum(letter in side for side in sides) > 1 for letter in unknown)
        is_about_chance = bool(self._theorem.shapes or self._own.random)
        return unknown, bool(unknown) and (not has_own_names or (is_repeated and is_about_chance))

    def _is_quantity(self, word: str) -> bool:
        is_count = self._own.exact(word) in self._own.counts.values()
        return not is_count and not self._vocabulary.function(word)

    def is_misspelt(self, word: str) -> bool:
        """As `s_z` is, beside `s_x`; or `Sx`, beside `Sxx`."""
        key = spelling(word)
        is_one_name = LETTER.fullmatch(word) or word.istitle()
        if self.is_taken(word) or len(key) < 2 or not is_one_name:
            return False
        return any(name[0] == key[0] and len(spelling(name)) > 1 for name in self._own.latex)
