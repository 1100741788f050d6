"""Where each cell runs.

The student's own order is kept as far as it agrees with the master's, since that is the order in
which they saw their checks pass. A check is asked at its place after its answer, as names are
often reused further down.
"""

from itertools import groupby

from linlab_grader.repair.draft import STUDENT, Draft, Piece, Slot

MOVED = "Put back in the worksheet's order: {}."
DELETED = "Restored from the source, having been deleted: {}."


def put_in_order(draft: Draft) -> None:
    placed = draft.placed()
    followers = {test for slot, piece in placed.items() if piece.pinned for test in slot.tests}
    free = [p for p in draft.pieces if p.slot and not p.pinned and p.slot not in followers]
    steady = _longest_run_in_order(free)
    moving = {}
    for piece in free:
        if piece not in steady and piece.slot and piece.slot.id:
            moving[piece.slot] = [piece, *_continuation(draft, piece)]
            draft.report(MOVED, piece.slot.id)
    for group in moving.values():
        for piece in group:
            draft.pieces.remove(piece)
    _report_deleted(draft, placed)

    previous: Piece | None = None  # the last of the master's cells that is in its place
    last: dict[Slot, Piece] = {}  # for each test of a pinned answer, the cell that it follows
    for slot in draft.slots:
        piece = placed.get(slot) or Piece(slot.given, slot.kind, slot=slot, blank=slot.is_answer)
        if piece.pinned:
            last |= dict.fromkeys(slot.tests, piece)
        elif slot in followers:
            _follow(draft, piece, last[slot])
            last = {test: piece if after is last[slot] else after for test, after in last.items()}
        elif piece in steady:
            previous = piece
        elif slot.id:
            at = _after(draft, previous, slot)
            draft.pieces[at:at] = moving.get(slot, [piece])
            previous = piece
        if (piece.pinned or slot in followers) and _comes_next(draft, previous, piece, steady):
            previous = piece


def _comes_next(draft: Draft, previous: Piece | None, piece: Piece, steady: set[Piece]) -> bool:
    """Whether a cell that was left where the student put it is in the master's order anyway."""
    start, end = draft.pieces.index(previous) + 1 if previous else 0, draft.pieces.index(piece)
    return start <= end and steady.isdisjoint(draft.pieces[start:end])


def _longest_run_in_order(pieces: list[Piece]) -> set[Piece]:
    """The heaviest increasing subsequence. An answer outweighs its statement and its check."""
    positions = [piece.slot.position for piece in pieces if piece.slot]
    if positions == sorted(positions):
        return set(pieces)
    best: list[tuple[int, list[Piece]]] = []
    for piece, position in zip(pieces, positions, strict=True):
        earlier = (run for run, at in zip(best, positions, strict=False) if at < position)
        weight, run = max(earlier, key=lambda run: run[0], default=(0, []))
        answer = piece.slot and piece.slot.is_answer and not piece.blank
        best.append((weight + (3 if answer else 2), [*run, piece]))
    return set(max(best, key=lambda run: run[0])[1])


def _continuation(draft: Draft, answer: Piece) -> list[Piece]:
    """The added cells after an answer, up to the last one that is still part of it."""
    if not answer.slot or not answer.slot.is_answer:
        return []
    slot, added = answer.slot, draft.added_after(answer)
    unfinished = slot.names - answer.names.binds
    is_value = slot.names.isdisjoint(answer.names.functions)
    while added and not (
        added[-1].part_of is slot
        or added[-1].names.defines & unfinished
        or (is_value and added[-1].names.alters & slot.names)
    ):
        added.pop()
    return added


def _after(draft: Draft, previous: Piece | None, slot: Slot) -> int:
    if previous is None:
        return 0
    # An answer may lean on the cells added above it. All else goes up as far as it can.
    passed = draft.added_after(previous) if slot.is_answer else _continuation(draft, previous)
    return draft.pieces.index(previous) + 1 + len(passed)


def _follow(draft: Draft, test: Piece, answer: Piece) -> None:
    """Put the test after its answer, unless only added cells lie between them already."""
    assert test.slot is not None
    end = draft.pieces.index(answer) + 1 + len(draft.added_after(answer))
    if draft.pieces[end : end + 1] != [test]:
        if test in draft.pieces:
            draft.pieces.remove(test)
        draft.pieces.insert(_after(draft, answer, test.slot), test)


def _report_deleted(draft: Draft, placed: dict[Slot, Piece]) -> None:
    """An exercise that is absent as a whole was added after this copy was released."""
    tagged = [slot for slot in draft.slots if slot.id]
    for is_absent, run in groupby(tagged, lambda slot: slot not in placed or placed[slot].pinned):
        absent = list(run)
        if is_absent and not _is_whole_exercise(absent, draft):
            for slot in absent:
                unknowable = draft.is_untagged and slot.is_answer and slot.kind != "code"
                if not (slot in placed or unknowable or _is_further_test(slot, draft, placed)):
                    draft.report(DELETED, slot.id)


def _is_whole_exercise(absent: list[Slot], draft: Draft) -> bool:
    answers = [slot for slot in absent if slot.is_answer]
    before = draft.slots[absent[0].position - 1]
    statement_stayed = absent[0].is_answer and before.is_fixed and before.kind == "markdown"
    tests_gone = all(test in absent for answer in answers for test in answer.tests)
    return bool(answers) and tests_gone and not statement_stayed and answers[0].id != STUDENT


def _is_further_test(slot: Slot, draft: Draft, placed: dict[Slot, Piece]) -> bool:
    """A wholly hidden test, or one that follows an exercise's check, may well be a later one."""
    before = draft.slots[slot.position - 1]
    after_check = before.is_test and before in placed and "sheet.check(" in before.given
    return slot.is_test and (after_check or not slot.given.strip())
