"""Finds the student's id where it was not typed as asked. Their data is drawn from it."""

import re

from linlab.checking import normalise_id
from linlab_grader.repair.draft import STUDENT, Draft, Piece
from linlab_grader.repair.names import names_in

QUOTED = "The id was read as {}, though it is not between straight quotes."
IN_THE_CALL = "The id {} was taken from the call to linlab.worksheet."

_QUOTES = "\"'\u201c\u201d\u2018\u2019\u00ab\u00bb \u00a0"
_ASSIGNED = re.compile(r"^student *=([^#\n]*).*", re.MULTILINE)
_PASSED = re.compile(r"""^\w+ *= *linlab\.worksheet\(["']([^"'\n]+)["']\)""", re.MULTILINE)
_PLAIN = re.compile(r"[\w .@'+-]+")


def mend_id(draft: Draft) -> None:
    """An id left empty becomes a blank, for which one typed in another cell can stand in."""
    own = next((p for p in draft.pieces if p.slot and p.slot.id == STUDENT), None)
    assigned = list(_ASSIGNED.finditer(own.source)) if own and own.kind == "code" else []
    if own is None or len(assigned) != 1:
        return
    typed = assigned[0]
    if normalise_id(id := typed[1].strip(_QUOTES)):
        if _PLAIN.fullmatch(id) and _cannot_run(draft, typed[0]):
            _write(own, typed, id)
            draft.report(QUOTED, repr(id))
    elif passed := _passed_id(draft):
        _write(own, typed, passed)
        draft.report(IN_THE_CALL, repr(passed))
    elif own.source.strip() == typed[0].strip():
        own.blank = True


def _cannot_run(draft: Draft, line: str) -> bool:
    names = names_in(line)
    known = frozenset().union(*(piece.names.binds for piece in draft.pieces))
    return not names.valid or not names.needs <= known


def _passed_id(draft: Draft) -> str | None:
    code = (piece.source for piece in draft.pieces if piece.kind == "code")
    return next((call[1] for source in code if (call := _PASSED.search(source))), None)


def _write(own: Piece, typed: re.Match[str], id: str) -> None:
    own.source = f"{own.source[: typed.start()]}student = {id!r}{own.source[typed.end() :]}"
    own.blank = False
