"""Finds the formulas among the words of a text whose LaTeX has been rewritten."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from linlab.proofs.syntax.latex_input import END_MATH, GAP, MATH
from linlab.proofs.syntax.names import Vocabulary, nearest
from linlab.proofs.syntax.pieces import LINKING, Kind, Piece, Scanner

_BULLET = re.compile(r"[ \t]*[-*] ")
_DETERMINERS = frozenset(
    re.findall(r"\w+", "the its itself their this that our an la le les sa son die der das el su")
)


@dataclass
class Formula:
    """A stretch of the text. It `leads` if nothing but a label or an arrow is before it in its
    row, and is `bracketed` if it stands in a remark. `interval` is what it says, as inequalities,
    if it puts something in an interval.
    """

    start: int
    end: int
    leads: bool
    bracketed: bool
    interval: str = ""


def find_formulas(text: str, vocabulary: Vocabulary, labels: Collection[str]) -> list[Formula]:
    """Every stretch of mathematics, in order. `labels` are the names of the facts."""
    found = _Finder(text, vocabulary).formulas(Scanner(text, vocabulary, labels).pieces(), False)
    return sorted(found, key=lambda formula: formula.start)


class _Finder:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text = text
        self._vocabulary = vocabulary

    def formulas(self, items: list[Piece], bracketed: bool) -> list[Formula]:
        found: list[Formula] = []
        run: list[Piece] = []
        leads = not bracketed

        def finish() -> None:
            nonlocal leads
            if any(item.kind in (Kind.OPERAND, Kind.WORD) for item in run):
                found.append(Formula(run[0].start, run[-1].end, leads, bracketed))
                leads = False
            run.clear()

        for place, item in enumerate(items):
            if item.kind == Kind.OPERAND and item.spaces < 3 and not item.edge:
                run.append(item)
                continue
            following = items[place + 1 : place + 60]
            if item.kind == Kind.ROW and run and self._wraps(run, following):
                continue
            if run and self._starts_anew(run, item, following):
                finish()
            if self._belongs(run, item, following):
                run.append(item)
                continue
            is_dangling = run and (run[-1].kind == Kind.OPERATOR or _is_described(run, item))
            if item.kind == Kind.WORD and is_dangling:
                run.pop()
            finish()
            if item.kind == Kind.REMARK:
                found += self.formulas(item.inside, True)
            elif item.kind == Kind.ROW or item.text == ":":
                leads = not bracketed
            elif item.kind == Kind.WORD:
                leads = False
        finish()
        return found

    def _belongs(self, run: list[Piece], item: Piece, following: list[Piece]) -> bool:
        after = following[0] if following else None
        if item.kind == Kind.SUFFIX:
            return bool(run)
        if item.kind == Kind.OPERATOR and not run:
            # A sign starts a formula; a hyphen, a dash or a bullet does not.
            is_sign = item.text in "-−–+±" and after is not None
            return is_sign and following[0].kind == Kind.OPERAND and MATH not in following[0].edge
        if item.kind != Kind.WORD:
            return item.kind in (Kind.OPERAND, Kind.OPERATOR, Kind.RELATION)
        if _is_described(run, item):
            return False
        if run and run[-1].kind in (Kind.OPERATOR, Kind.RELATION):
            is_dash = run[-1].text in "-–—" and after is not None and after.kind == Kind.WORD
            # As in "n-vectors", before any relation.
            is_compound = run[-1].text == "-" and not (item.spaces or run[-1].spaces)
            if is_compound and not _has_relation(run) and self._is_plain_word(item.text):
                return False
            is_apart = item.edge and item.text not in ("LHS", "RHS")
            return not is_dash and item.text.lower() != "by" and not is_apart
        if not run and (item.text.lower() in LINKING or item.text[0] > "\u03ff"):
            return False
        if after is None or (after.edge and (after.kind != Kind.RELATION or run)):
            return False
        if after.kind == Kind.OPERATOR and after.text in "-−–—+":
            operand = following[1] if len(following) > 1 else None
            is_binary = operand is not None and operand.kind == Kind.OPERAND and not operand.edge
            # In "gives - 2*x" the word is prose, and in "Sxz - 2*x" it is a misspelt name.
            is_name = bool(run) or len(item.text) < 2 or not item.text.islower()
            resolves = self._vocabulary.resolve(item.text)
            return (
                is_binary
                and bool(is_name or resolves)
                and bool(after.spaces) == bool(following[1].spaces)
            )
        if after.edge:
            return item.text.isupper()  # as in "LHS $= ...$"
        if after.kind == Kind.SUFFIX:
            return not re.match(r"['’][a-z]{1,2}\b", self._text[after.start : after.start + 4])
        is_call = after.kind == Kind.OPERAND and not after.spaces and after.text[0] in "(["
        return is_call or after.kind in (Kind.OPERATOR, Kind.RELATION)

    def _is_plain_word(self, word: str) -> bool:
        is_long = re.fullmatch("[a-zà-ÿ]{4,}", word)
        return bool(is_long) and not nearest(word, self._vocabulary.latex)

    def _starts_anew(self, run: list[Piece], item: Piece, following: list[Piece]) -> bool:
        """Whether a gap, or the edge of `$...$`, parts two things that would be a product."""
        if run[-1].kind in (Kind.OPERATOR, Kind.RELATION) or item.kind == Kind.RELATION:
            return False
        if item.kind == Kind.OPERATOR:
            return END_MATH in item.edge and not item.in_math and item.text in "-–—*"
        if item.edge.strip(GAP):
            return True
        if not item.edge and (item.spaces < 3 or item.in_math):
            return False
        if not _has_relation(run) or item.edge:
            return _has_relation(run)
        for other in _row(following):
            if other.kind in (Kind.RELATION, Kind.WORD):
                return other.text.lower() not in ("by", "using", "from")
        return False

    def _wraps(self, run: list[Piece], following: list[Piece]) -> bool:
        """Whether the formula goes on in the next row."""
        if run[-1].kind in (Kind.OPERATOR, Kind.RELATION):
            return True
        while following and following[0].kind == Kind.ROW:
            following = following[1:]
        if len(following) < 2 or following[0].kind != Kind.OPERATOR:
            return False
        sign, operand, row = following[0], following[1], _row(following)
        if operand.kind != Kind.OPERAND or operand.edge.strip(GAP):
            return False
        if not (_has_relation(row) and _has_relation(run)):
            return not (_has_relation(row) and self._is_next_bullet(run[0], sign))
        if sign.text not in "-−–*":
            return True
        return GAP in sign.edge or (not sign.in_math and sign.spaces > 3 and operand.spaces > 0)

    def _is_next_bullet(self, above: Piece, sign: Piece) -> bool:
        """Whether a row starts as the row above does, with a dash or a star and then a space."""
        starts = (self._text.rfind("\n", 0, piece.start) + 1 for piece in (above, sign))
        first, second = (_BULLET.match(self._text, start) for start in starts)
        return bool(first and second and first[0] == second[0]) and not sign.in_math


def _is_described(run: list[Piece], word: Piece) -> bool:
    """As in "= its transpose", where words stand for the other side."""
    return bool(run) and run[-1].kind == Kind.RELATION and word.text in _DETERMINERS


def _has_relation(items: list[Piece]) -> bool:
    return any(item.kind == Kind.RELATION for item in items[:100] + items[-100:])


def _row(items: list[Piece]) -> list[Piece]:
    end = next((place for place, item in enumerate(items) if item.kind == Kind.ROW), len(items))
    return items[:end]
