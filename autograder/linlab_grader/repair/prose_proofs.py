"""Finds the proofs that were written as Markdown, and not in their own cells."""

import re

from linlab.execution.names import names_in
from linlab_grader.repair.draft import Draft, Piece
from linlab_grader.repair.essays import ELSEWHERE

_BLANK_PROOF = re.compile(r'\s*(\w+) = r?"""')
_RELATION = re.compile(r"[=<>≤≥]|\\[lg]e")


def find_prose_proofs(draft: Draft) -> None:
    """A proof's cell is blank, gone or retyped, and there are formulas in it or beside it."""
    placed = draft.placed()
    for slot, piece in placed.items():
        stub = _BLANK_PROOF.match(slot.given)
        if not (stub and slot.id == stub[1] and any(test.exercise for test in slot.tests)):
            continue
        if piece.blank:
            around = [draft.slots[slot.position - 1], slot, *slot.tests]
            beside = [
                p for each in around if each in placed for p in draft.added_after(placed[each])
            ]
            found = [p for p in beside if p.kind != "code" and _RELATION.search(p.source)]
        else:
            found = [piece] if piece.kind != "code" else []
        answers = (other for other in draft.pieces if not other.blank)
        if found and not any(slot.id in other.names.defines for other in answers):
            _adopt(draft, piece, stub[1], found)


def _adopt(draft: Draft, piece: Piece, name: str, found: list[Piece]) -> None:
    text = "\n\n".join(each.source for each in found)
    if name not in names_in(text).defines or not names_in(text).valid:
        text = f"{name} = {text!r}" if '"""' in text else f'{name} = r"""\n{text}\n"""'
    piece.source, piece.kind, piece.blank = text, "code", False
    if piece.was_handed_in:  # or it would still pass for the released cell
        piece.cell = piece.cell | {"source": text}
    for other in (each for each in found if each is not piece):
        draft.pieces.remove(other)
        draft.report(ELSEWHERE, name)
