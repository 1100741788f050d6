"""Cuts a text into pieces, and tells its words and remarks from its mathematics."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from linlab.proofs.faults import TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.latex_input import END_MATH, GAP, MATH, ROW, WRAP
from linlab.proofs.syntax.lexer import RELATION, SIGMA, WORD
from linlab.proofs.syntax.names import GREEK, Vocabulary, nearest, spelling
from linlab.proofs.syntax.tree import MAX_DEPTH


class Kind(Enum):
    OPERAND = auto()
    SUFFIX = auto()  # a prime or a raised digit
    OPERATOR = auto()
    RELATION = auto()
    WORD = auto()  # prose, unless an operator takes it as an operand
    BREAK = auto()
    ROW = auto()
    REMARK = auto()  # prose in brackets, which may hold formulas of its own


_KINDS = {
    "row": Kind.ROW,
    "stop": Kind.BREAK,
    "relation": Kind.RELATION,
    "operator": Kind.OPERATOR,
    "suffix": Kind.SUFFIX,
    "contraction": Kind.WORD,
    "close": Kind.SUFFIX,
}
# These stay in their formula, or what is to their right would be taken for the whole of it.
_UNREAD_OPERATOR = r"[⊕-⊡∘○◦∧∨∩∪]|%[a-z/]{1,2}%|(?<= )\.[*/^](?= )|(?<=[\w)'])\.[*/^](?=\w\b|\()"
_SCAN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "space": rf"[^\S\n]+|[&\u200b\ufeff{WRAP}]",
            "edge": f"[{MATH}{END_MATH}{GAP}]",
            "row": rf"[\n{ROW}]",
            "stop": r"<?[-=]{1,2}>|<--?|//|--+|—(?=\s*\w{3})|\b(?:[a-zà]\.-?){2,}",
            "relation": RELATION,
            "sigma": SIGMA,
            "suffix": r"['’′ᵀ⊤⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|\.T\b|\^[Tt]\b",
            "number": r"\b(?:np|linalg|math)\.|0_\{?\w\}?|[½√∂∇∏]"
            r"|[0-9]+(?:[.,][0-9]+)?|(?<!\w)\.[0-9]+",
            "contraction": r"\b(?:[a-z]{2,7}n['’]t|(?i:it|that|let)['’]s|[Ww]e['’](?:ll|ve|re))\b",
            "word": WORD,
            "operator": rf"\*\*|[-+*/^@·×⋅∙∗÷∕⁄−–—‐±∓]|{_UNREAD_OPERATOR}",
            "bar": r"[|‖∥…_]",
            "open": r"[(\[{]",
            "close": r"[)\]}]",
            "other": r"[^\W\x00-\u03ff]+|.",
        }.items()
    )
)
_NUMBERING = re.compile(r"[(\[]\s*(?:\d{1,2}(?:\.\d{1,2})?[a-z']?|[ivx]{2,4}|[i*∗⋆†]+)\s*[)\]]")
_LINES_CITED = re.compile(r"[(\[]\d{1,2}(?: ?[,;&] ?\d{1,2})+[)\]][ .]*(?:\n|$)")
_ITEM = re.compile(r"(?:\d{1,2}\.|\(?(?:\d{1,2}|[a-d]|[ivx]{1,4})\))(?=\s+[^\s*/^=+]|\s*$)")
_CITING = re.compile(r"\b(?:step|line|part|fact|étape|schritt|paso) $", re.IGNORECASE)
_PROSE = re.compile("[A-Za-zÀ-ɏ]+|[Α-ώ]{3,}")
_ELISION = re.compile(r"(?i:[cdjlmnst]|qu)['’](?=[a-zà-ÿ]{2})")
# Words of one letter, or that happen to spell names, in the common languages.
_ORDINARY = set(re.findall(r"\w+", "a A e y o u i I à è é w z In by et en"))
_BEFORE_A = {"on", "y", "is", "as", "of", "with", "in", "igual", "lleva", "llegamos", "porta"}
LINKING = set(
    re.findall(
        r"\w+", "so thus hence then therefore and this that it is which donc soit also luego quindi"
    )
)
_GREEK = frozenset(GREEK.values())
_BRACKETLESS = {"sum", "sqrt", "E", "Var", "det", "log", "ln", "exp", "tr", "Tr"}
# Functions that may be words too, or that the checker lacks, and must not drop as words.
_SELDOM_CALLED = set(
    re.findall(
        r"\w+", "logit expit sigmoid tanh abs sin cos tan sinh cosh arctan arcsin arccos sgn"
    )
)
_ARTICLES = {"the", "this", "that", "first", "second", "last", "each", "la", "die", "cette"}


@dataclass(slots=True)
class Piece:
    """A word, a sign, or a bracket with all that is in it."""

    kind: Kind
    document: str
    start: int
    end: int
    spaces: int  # before it
    edge: str  # the markers before it
    in_math: bool
    inside: list["Piece"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.document[self.start : self.end]


class Scanner:
    """`labels` are the names of the facts."""

    def __init__(
        self,
        text: str,
        vocabulary: Vocabulary,
        labels: Collection[str],
    ) -> None:
        self._text = text
        self._vocabulary = vocabulary
        self._labels = labels
        self._defined = {
            spelling(m[1]) for m in re.finditer(rf"(?<!\w)((?>{WORD}))\s*:?=(?!>)", text)
        }

    @cached_property
    def _ands(self) -> list[str]:
        return [word for word, language in cues.AND.items() if language.search(self._text)]

    def pieces(self) -> list[Piece]:
        """The text's pieces, with whatever is in brackets gathered into one."""
        text, position = self._text, 0
        levels: list[list[Piece]] = [[]]
        spaces, edge, in_math, row_start = 0, "", False, True
        while position < len(text):
            if text[position] == " ":
                spaces, position = spaces + 1, position + 1
                continue
            match = _SCAN.match(text, position)
            assert match is not None
            group = match.lastgroup
            if (
                row_start
                and not in_math
                and len(levels) == 1
                and (item := _ITEM.match(text, position))
            ):
                match, group = item, "stop"
            elif group == "number" and _CITING.search(text, max(position - 12, 0), position):
                group = (
                    "number"
                    if in_math or re.match(r" ?[-+*/=^]", text[match.end() :][:2])
                    else "stop"
                )
            elif group == "word" and not in_math and self._is_elided(position):
                match, group = _ELISION.match(text, position) or match, "stop"
            position = match.end()
            if group in ("space", "edge"):
                spaces += len(match[0].expandtabs(4)) if group == "space" else 0
                edge += match[0] if group == "edge" else ""
                in_math = match[0] == MATH or (in_math and match[0] != END_MATH)
                continue
            new = Piece(
                self._kind(group, match, in_math), text, *match.span(), spaces, edge, in_math
            )
            spaces, edge, row_start = 0, "", group == "row"
            if group == "row" and match[0] == "\n":
                self._end_row(levels, position)
            if group == "close" and len(levels) > 1:
                self._close(levels, position)
                continue
            levels[-1].append(new)
            if group == "open":
                levels.append(new.inside)
                if len(levels) > MAX_DEPTH:
                    raise TooLarge("the expression is nested too deeply")
        while len(levels) > 1:
            self._close(levels, None)
        return levels[0]

    def _is_elided(self, position: int) -> bool:
        """As in `d'où`, but not `d'eps`."""
        elision = _ELISION.match(self._text, position)
        following = elision and re.match(WORD, self._text[elision.end() : elision.end() + 40])
        return bool(following and not self._vocabulary.knows(following[0]))

    def _end_row(self, levels: list[list[Piece]], position: int) -> None:
        """Brackets run on to the next line only where the formula plainly does."""
        while len(levels) > 1:
            last = self._text[: position - 1][-40:].rstrip()[-1:]
            following = self._text[position : position + 200].lstrip()[:1]
            if last in "+-−*/,;([" or following in "+-−*/[])":
                return
            self._close(levels, None)

    def _close(self, levels: list[list[Piece]], end: int | None) -> None:
        """Ends the innermost bracket. Left unclosed, it keeps all that is in it."""
        inside = levels.pop()
        group = levels[-1][-1]
        group.end = end or (inside[-1].end if inside else group.end)
        before = levels[-1][-2] if len(levels[-1]) > 1 else None
        operated = before is not None and before.kind in (Kind.OPERATOR, Kind.RELATION)
        attached = (
            before is not None and before.kind != Kind.ROW and not (group.spaces or group.edge)
        )
        called = before is not None and self._is_function(before)
        words = [item for item in inside if item.kind == Kind.WORD]
        source = group.text
        if any(item.kind == Kind.RELATION for item in inside):
            # A subscript or an argument is part of its formula, even if it cannot be read.
            is_part = attached and (called or self._text[group.start - 1] in "_^")
            is_remark = not is_part and (end is not None or not (operated or attached))
        elif (
            operated
            or called
            or (attached and before and before.kind != Kind.BREAK)
            or (len(inside) < 3 and re.match(r"['’′ᵀ⁻²^]", self._text[group.end : group.end + 1]))
        ):
            is_remark = False
        elif group.spaces and not group.in_math and _LINES_CITED.match(self._text, group.start):
            is_remark = True
        elif _NUMBERING.fullmatch(source) and (
            not group.in_math or group.edge or source[1:-1].isdigit()
        ):
            is_remark = not re.match(r"\s*[*/^]|[-+(]", self._text[group.end : group.end + 9])
        else:
            is_cited = source[1:-1] in self._labels and (group.spaces > 1 or bool(group.edge))
            is_remark = is_cited or any(not self._is_operated(inside, word) for word in words)
            is_remark = is_remark or (
                bool(words) and all(item.kind != Kind.OPERAND for item in inside)
            )
            is_remark = is_remark or [item.kind for item in inside] == [Kind.REMARK]
        group.kind = Kind.REMARK if is_remark else Kind.OPERAND

    def _is_operated(self, items: list[Piece], word: Piece) -> bool:
        place = next(n for n, item in enumerate(items) if item is word)
        beside = [*items[max(place - 1, 0) : place], *items[place + 1 : place + 2]]
        return any(item.kind in (Kind.OPERATOR, Kind.SUFFIX) for item in beside)

    def _is_function(self, item: Piece) -> bool:
        source = item.text
        return item.kind == Kind.OPERAND and bool(
            self._vocabulary.function(source[:12])
            or re.fullmatch(SIGMA, source[:40])
            or source == "√"
        )

    def _kind(self, group: str | None, match: re.Match[str], in_math: bool) -> Kind:
        if group == "word":
            return Kind.OPERAND if in_math or self._is_mathematical(match) else Kind.WORD
        if group == "sigma" and match[0].isalpha() and len(match[0]) > 2 and not in_math:
            return Kind.OPERAND if self._is_mathematical(match) else Kind.WORD
        if group == "other":
            hidden = not match[0].isprintable()
            return Kind.OPERAND if hidden else Kind.WORD if match[0].isalpha() else Kind.BREAK
        if group == "close" and in_math:
            return Kind.BREAK
        return _KINDS.get(group or "", Kind.OPERAND)

    def _is_mathematical(self, match: re.Match[str]) -> bool:
        word, vocabulary = match[0], self._vocabulary
        if word not in _ORDINARY and vocabulary.exact(word):
            return True
        start, end = match.span()
        if self._text[start - 1 : start] in ("²", "_", "|"):
            return True
        before = self._text[max(start - 20, 0) : start].lower().split()[-1:]
        after = self._text[end : end + 12]
        if word in _GREEK and _SELDOM_CALLED.intersection(before):
            return True
        if word in _SELDOM_CALLED and self._has_argument(match):
            is_after_word = "".join(before).isalpha() and before[0] not in LINKING
            # "..., cos b1 = ..." gives a reason.
            return not is_after_word and not (word == "cos" and "".join(before)[-1:] == ",")
        if before == ["that"] and word in _BRACKETLESS and self._has_argument(match):
            return True
        if vocabulary.function(word):
            if self._is_defined(word) or after[:1] in ("(", "[", "{"):
                return True
            is_called = after.lstrip()[:1] in ("(", "[") or word in _BRACKETLESS
            is_called = is_called or bool(re.match(r" [A-Z] *=", after))  # as in `Trace H = k`
            return is_called and not (word.islower() and _ARTICLES.intersection(before))
        if word in _ORDINARY:
            if word in ("In", "by", "et", "en") or (word == "a" and _BEFORE_A.intersection(before)):
                return False
            if word in ("y", "e") and re.match(r",? [\w∂(]", after) and self._may_be_and(match):
                return False
            is_factor = word == "A" and re.match(r" [A-Z]\s*[='^]", after)  # as in `A B = B A`
            is_factor = is_factor or (word == "A" and re.fullmatch("[b-h]", "".join(before)))
            return bool(is_factor or vocabulary.exact(word)) or self._is_defined(word)
        if vocabulary.knows(word) or len(word) == 1:
            return True
        is_product = len(word) == 2 and all(
            vocabulary.exact(c) or self._is_defined(c) for c in word
        )
        if is_product and re.search(r"[‖−]$|\s-$", self._text[: match.start()][-2:]):
            return True
        if is_product and not word.islower() and self._text[match.start() - 1] in "'’′ᵀ":
            return True
        if word.isalpha() and word[1:].islower() and _PROSE.fullmatch(word):
            # "Try" is no trace of y.
            parts = [] if word.lower() == "try" else vocabulary.resolve(word) or []
            if any(len(part) > 3 for part in parts) or (parts and not re.match(r"\s*\w\w", after)):
                return True
            if len(word) in (3, 4) and not re.search("[aeiouà-ÿ]", word.lower()):
                return self._is_defined(word) or nearest(word, vocabulary.latex) is not None
            return len(word) < 4 and word.lower() not in LINKING and self._is_defined(word)
        # A digit, an underscore or an inner capital marks a name, even a misspelt one.
        shouted = word.isupper() and word.isalpha() and not vocabulary.resolve(word)
        return word not in self._labels and (self._is_defined(word) or not shouted)

    def _has_argument(self, function: re.Match[str]) -> bool:
        """Whether a name or a number comes next; or after "sum", a term with an index."""
        following = re.match(rf" (\d|{WORD})", self._text[function.end() : function.end() + 30])
        if following is None or function[0] == "sum":
            return following is not None and re.search("_.?[ij]|[ᵢⱼ]", following[1]) is not None
        word = following[1]
        return len(word) == 1 or word in _GREEK or self._vocabulary.knows(word)

    def _may_be_and(self, letter: re.Match[str]) -> bool:
        """The Spanish or Italian "and" may be a name too, but seldom after a lower-case one, or
        between two equations.
        """
        text, names = self._text, self._vocabulary.latex
        if letter[0] not in names and text[letter.end()] == " ":
            return True
        if letter[0] not in self._ands:
            return False
        before, after = (
            text[max(letter.start() - 200, 0) : letter.start()],
            text[letter.end() : letter.end() + 80],
        )
        is_between = re.search(r"=[^=\n,.]*[\w)ᵀ'] $", before) and re.match(r"[^\n,.]*=", after)
        return bool(is_between or re.fullmatch("[a-z0-9] ", before[-2:]))

    def _is_defined(self, word: str) -> bool:
        return spelling(word) in self._defined
