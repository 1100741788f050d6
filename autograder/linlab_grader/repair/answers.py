"""Finds the answers that are not in their own cells."""

import re
import textwrap
from itertools import pairwise

from linlab_grader import cells
from linlab_grader.repair.draft import STUDENT, Draft, Piece, Slot, shape
from linlab_grader.repair.matching import RETYPED, UNTAGGED
from linlab_grader.repair.names import names_in
from linlab_grader.repair.recognition import TYPED_ID

ELSEWHERE = "Answered in another cell, and graded there: {}."
REVISED = "Answered again below the check, which was then run, so that answer was graded: {}."
JOINED = "Split in the middle of a statement, and joined again: {}."
# A sentence that is printed, assigned or merely quoted in a code cell.
_QUOTED_PROSE = re.compile(r"""\s*(?:print\(|\w+ *= *)?\(?[rf]?["']+\s*(?:[^\s"]+ +){3}""")
_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)


def find_code_answers(draft: Draft) -> None:
    _join_halves(draft)
    placed = draft.placed()
    for slot in draft.slots:
        if not slot.names:
            continue
        own = placed.get(slot)
        if own is None or own.blank:
            _restore_type(draft, slot)
        if own and not own.blank and own.names.binds & slot.names:
            _follow_revision(draft, slot, own, placed)
        elif found := _best_candidate(draft, slot, own, placed):
            _adopt(draft, slot, own, found)
            placed = draft.placed()


def find_written_answers(draft: Draft) -> None:
    """An essay's cell is blank or gone, but there is prose beside it. The cells are in order."""
    for piece in [piece for piece in draft.pieces if piece.blank and piece.slot]:
        slot = piece.slot
        assert slot is not None
        if not cells.is_graded(slot.cell):
            continue
        earlier = [other for other in draft.pieces[: draft.pieces.index(piece)] if other.slot]
        before = draft.added_after(earlier[-1]) if earlier else []
        beside = [*before, *draft.added_after(piece)]
        stubs = [other for other in beside if other.source.split() == slot.given.split()]
        found = [other for other in beside if other not in stubs and _could_answer(other, slot)]
        if not found and not stubs:
            found = [other for other in _further_off(draft, piece) if _could_answer(other, slot)]
        for other in (*stubs, *found):
            draft.pieces.remove(other)
            piece.cell = piece.cell | {"attachments": piece.attachments | other.attachments}
        if found:
            piece.source, piece.blank = "\n\n".join(other.source for other in found), False
            in_place = draft.is_untagged and not (piece.was_handed_in or stubs)
            draft.report(UNTAGGED if in_place else ELSEWHERE, slot.id)


def _further_off(draft: Draft, essay: Piece) -> list[Piece]:
    """Where else to look. A marker can give stray notes 0, but will not see an essay scored 0."""
    assert essay.slot is not None
    question = draft.placed().get(draft.slots[essay.slot.position - 1])
    added = [piece for piece in draft.pieces if not piece.slot and piece.kind != "code"]
    if essay.kind == "code":
        return []
    if not essay.was_handed_in and (draft.is_untagged or (question and question.was_handed_in)):
        return added
    is_last = not any(cells.points(slot.cell) for slot in draft.slots[essay.slot.position + 1 :])
    below = set(draft.pieces[draft.pieces.index(essay) :] if is_last else ())
    return [piece for piece in added if piece in below]


def _could_answer(piece: Piece, slot: Slot) -> bool:
    if not piece.source.strip() or cells.is_graded(piece.cell):  # that answers a withdrawn question
        return False
    prose = piece.kind != "code" or not piece.names.valid or not shape(piece.source, "code")
    return not prose if slot.kind == "code" else prose or bool(_QUOTED_PROSE.match(piece.source))


def _join_halves(draft: Draft) -> None:
    """A function cut in two runs in neither half."""
    code = [piece for piece in draft.pieces if piece.kind == "code"]
    for first, second in reversed(list(pairwise(code))):
        if any(piece.slot and piece.slot.is_fixed for piece in (first, second)):
            continue
        indented = second.source.lstrip("\n")[:1].isspace() and first.names.functions
        broken = not first.names.valid or (
            indented and (second.part_of or "return" in second.source)
        )
        whole = f"{first.source}\n{second.source}"
        if broken and not (first.slot and second.slot) and names_in(whole).valid:
            first.source, first.slot = whole, first.slot or second.slot
            first.blank = False
            draft.pieces.remove(second)
            draft.report(JOINED, min(first.names.defines, default=None))


def _restore_type(draft: Draft, slot: Slot) -> None:
    """An answer written as text, with no id to know it by, is known by what it would define."""
    if any(not piece.slot and piece.names.defines & slot.names for piece in draft.pieces):
        return
    wants_function = bool(slot.names & names_in(slot.given).functions.keys())
    for piece in draft.pieces:
        if piece.kind != "code" and not piece.slot:
            code = "".join(_FENCED.findall(piece.source)) or piece.source
            names = names_in(code)
            defined = names.functions.keys() if wants_function else names.defines
            if names.valid and defined & slot.names:
                piece.source, piece.kind = code, "code"
                draft.report(RETYPED, slot.id)


def _best_candidate(
    draft: Draft, slot: Slot, own: Piece | None, placed: dict[Slot, Piece]
) -> Piece | None:
    """The last definition above the check; failing that, the nearest below; then any other."""
    asked_functions = slot.names & names_in(slot.given).functions.keys()
    at = {piece: position for position, piece in enumerate(draft.pieces)}
    anchors = [(s.position, at[piece]) for s, piece in placed.items() if not piece.pinned]
    start = max((anchor for anchor in anchors if anchor[0] < slot.position), default=(0, -1))[1]
    check = min((anchor for anchor in anchors if anchor[0] > slot.position), default=(0, len(at)))[
        1
    ]

    def counts(piece: Piece) -> bool:
        if piece is own or piece.blank or not piece.names.defines & slot.names:
            return False
        if slot.id == STUDENT:
            return not piece.slot and bool(TYPED_ID.search(piece.source))
        if piece.slot and piece.slot.is_answer:
            # A variable of that name in another answer may be a coincidence, but not where cells
            # were merged, nor where it is the very value that the exercise asks for by name.
            is_named_value = slot.id in slot.names and not asked_functions
            return own is None or is_function(piece) or is_named_value
        return not piece.slot or not piece.slot.id

    def is_function(piece: Piece) -> bool:
        return bool(slot.names & piece.names.functions.keys())

    def rank(piece: Piece) -> tuple:
        zone = 2 if start < at[piece] < check else int(at[piece] > check)
        below = [p for p in draft.pieces[check + 1 : at[piece]] if p.slot]
        nearness = -len(below) if zone == 1 else 0
        return (
            bool(asked_functions) and is_function(piece),
            not piece.slot,
            zone,
            nearness,
            at[piece],
        )

    return max(filter(counts, draft.pieces), key=rank, default=None)


def _adopt(draft: Draft, slot: Slot, own: Piece | None, found: Piece) -> None:
    if own and not own.blank and found in draft.added_after(own):
        return  # the answer simply goes on in the next cell
    if own is None and not found.slot and draft.is_untagged:
        draft.report(UNTAGGED, slot.id)  # it is in its own cell, as far as anyone can tell
    elif not (own and found in draft.added_after(own)):
        draft.report(ELSEWHERE, slot.id)
    if own:
        own.slot = None
        if own.blank:
            # Left to run after the answer, the stub would undo it. It may hold given code, though.
            position = min(draft.pieces.index(own), draft.pieces.index(found))
            draft.pieces.remove(own)
            if own.names.binds - slot.names:
                draft.pieces.insert(position, own)
    if found.slot and found.slot.id:
        # One cell answers two exercises. This one's cell shows it, without running it again.
        quoted = textwrap.indent(found.source, "# ", lambda _: True)
        pointer = Piece(f"# Answered in the cell {found.slot.id}:\n{quoted}", "code")
        draft.pieces.insert(draft.pieces.index(found) + 1, pointer)
        found = pointer
    found.slot, found.pinned = slot, slot.id != STUDENT


def _follow_revision(draft: Draft, slot: Slot, own: Piece, placed: dict[Slot, Piece]) -> None:
    """Below a check, the name is usually being reused, unless it was then checked again."""
    check = placed.get(slot.tests[0]) if slot.tests else None
    was_function = bool(slot.names & own.names.functions.keys())
    revisions = [
        piece
        for piece in draft.pieces[draft.pieces.index(own) + 1 :]
        if not piece.slot
        and piece.names.defines & slot.names
        and was_function == bool(slot.names & piece.names.functions.keys())
        and _was_checked(draft, slot, own, piece, check)
    ]
    if revisions:
        own.slot, revisions[-1].slot, revisions[-1].pinned = None, slot, True
        placed[slot] = revisions[-1]
        draft.report(REVISED, slot.id)


def _was_checked(draft: Draft, slot: Slot, own: Piece, later: Piece, check: Piece | None) -> bool:
    """By a further call of the check below it, or by the check's own cell, as its count shows."""
    if later not in draft.handed_in:
        return False
    beside = draft.added_after(own)
    end = draft.pieces.index(own) + 1 + len(beside)
    if later in beside and (check is None or draft.pieces[end : end + 1] == [check]):
        return False  # the answer simply goes on in the next cell
    below = draft.handed_in[draft.handed_in.index(later) :]
    if any(slot.id in piece.checks for piece in below if piece is not check):
        return True
    if check is None or not (check in below or later in draft.added_after(check)):
        return False
    answered, revised, checked = (p.cell.get("execution_count") or 0 for p in (own, later, check))
    return answered < revised < checked
