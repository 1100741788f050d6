"""Which of the student's cells is which of the master's: by nbgrader's id, cell id, then text."""

from collections import Counter, defaultdict

from linlab_grader import cells
from linlab_grader.cells import CHECK_SUFFIX
from linlab_grader.repair.draft import Draft, Piece, Slot, shape
from linlab_grader.repair.names import names_in, reshapings

RESTORED = "Restored from the source, having been edited: {}."
KEPT = "The code added there was still run: {}."
RETYPED = "Changed back to the right type of cell: {}."
UNTAGGED = "Recognised without their nbgrader metadata: {}."
REPEATED = "Copied or split, and run as written: {}."
SURPLUS = "Extra copies were left out: {}."
UNKNOWN = "Run as ordinary cells, since the worksheet has no such id: {}."


def match(draft: Draft) -> None:
    claims = _claims(draft)
    for slot, pieces in sorted(claims.items(), key=lambda claim: claim[0].position):
        if slot.is_answer:
            _settle_answer(draft, slot, pieces, claims)
        elif slot.is_fixed:
            _settle_fixed(draft, slot, pieces)
        else:
            pieces[0].slot = slot
    for slot, piece in draft.placed().items():
        if slot.id and cells.grade_id(piece.cell) != slot.id:
            draft.report(UNTAGGED, slot.id)
    _settle_unknown(draft)


def _claims(draft: Draft) -> dict[Slot, list[Piece]]:
    by_tag = {slot.id: slot for slot in draft.slots if slot.id}
    by_id = {slot.cell["id"]: slot for slot in draft.slots if "id" in slot.cell}
    claims: dict[Slot, list[Piece]] = defaultdict(list)
    unclaimed = []
    for piece in draft.pieces:
        tag = cells.grade_id(piece.cell)
        if slot := by_tag.get(tag or "") or by_id.get(piece.cell.get("id")):
            claims[slot].append(piece)
        elif piece.source.strip():
            unclaimed.append(piece)
    # Every essay has the same stub, which therefore says nothing of which one it is.
    vacant = [slot for slot in draft.slots if slot not in claims]
    uses = Counter(slot.given for slot in draft.slots)
    for slot in vacant:
        if slot.is_answer and uses[slot.given] > 1:
            continue
        same = [piece for piece in unclaimed if _has_text_of(piece, slot)]
        for piece in same if slot.id and uses[slot.given] == 1 else same[:1]:
            claims[slot].append(piece)
            unclaimed.remove(piece)
    return claims


def _has_text_of(piece: Piece, slot: Slot) -> bool:
    if piece.source.split() == slot.given.split():
        return True
    code = piece.kind == slot.kind == "code" and bool(shape(slot.given, "code"))
    return code and shape(piece.source, "code") == shape(slot.given, "code")


def _settle_fixed(draft: Draft, slot: Slot, pieces: list[Piece]) -> None:
    """The master's text will take the cell's place. What the student added to it is kept."""
    chosen = _next_to_its_neighbour(draft, slot, pieces)
    for piece in pieces:
        at, edited = draft.pieces.index(piece), not piece.is_as_given(slot)
        if piece is chosen:
            piece.slot = slot
            if edited:
                draft.report(RESTORED, slot.id)
            elif piece.kind != slot.kind:
                draft.report(RETYPED, slot.id)
            if edited and (theirs := _additions(draft, piece, slot)):
                # Code goes first, so that the master's has the last word.
                draft.pieces.insert(at + (theirs.kind != "code"), theirs)
                if theirs.kind == "code":
                    draft.report(KEPT, slot.id)
                    if further := _reshaping(theirs, slot):
                        draft.pieces.insert(at + 2, further)
        elif not edited:
            draft.pieces.remove(piece)
            draft.report(SURPLUS, slot.id)
        else:
            draft.report(REPEATED, slot.id)


def _next_to_its_neighbour(draft: Draft, slot: Slot, pieces: list[Piece]) -> Piece:
    """Of several copies, the first that comes after the cell that precedes it in the master."""
    if len(pieces) == 1:
        return pieces[0]
    placed = draft.placed()
    earlier = [placed[other] for other in draft.slots[: slot.position] if other in placed]
    start = draft.pieces.index(earlier[-1]) if earlier else 0
    return min(pieces, key=lambda p: (not p.is_as_given(slot), draft.pieces.index(p) < start))


def _additions(draft: Draft, piece: Piece, slot: Slot) -> Piece | None:
    """An import in the set-up cell, or an answer typed into its check or under its question."""
    given = {line.strip() for line in slot.cell["source"].split("\n")}
    added = "\n".join(line for line in piece.source.split("\n") if line.strip() not in given)
    if not added.strip():
        return None
    if piece.kind == "code":
        theirs, ours = names_in(piece.source), names_in(slot.cell["source"])
        has_effect = theirs.binds - ours.binds or theirs.alters - ours.alters
        return Piece(piece.source, "code") if has_effect or _reshaping(piece, slot) else None
    below = draft.slots[slot.position + 1 : slot.position + 2]
    asks_for_prose = any(other.is_answer and other.kind != "code" for other in below)
    is_theirs = slot.kind == "markdown" and (asks_for_prose or slot.given.strip() in piece.source)
    return Piece(added, "markdown") if is_theirs else None


def _reshaping(theirs: Piece, slot: Slot) -> Piece | None:
    """Lines such as `data = data.dropna()`, which build on the master's and so must follow it."""
    given = names_in(slot.cell["source"]).binds
    own = set(reshapings(slot.cell["source"]))
    lines = [
        line
        for name, line in reshapings(theirs.source)
        if name in given and (name, line) not in own
    ]
    return Piece("\n".join(lines), "code") if lines else None


def _settle_answer(
    draft: Draft, slot: Slot, pieces: list[Piece], claims: dict[Slot, list[Piece]]
) -> None:
    if len(pieces) > 1:
        draft.report(REPEATED, slot.id)
    written = [piece for piece in pieces if piece.source.strip() and not piece.is_as_given(slot)]
    kept = written or pieces[:1]
    for piece in pieces:
        if piece not in kept:
            draft.pieces.remove(piece)
    if slot.kind == "code":
        chosen = _settle_code(draft, slot, kept, claims)
    else:
        chosen = kept[0]
        chosen.source = "\n\n".join(dict.fromkeys(piece.source for piece in kept))
        for piece in kept[1:]:
            chosen.cell = chosen.cell | {"attachments": chosen.attachments | piece.attachments}
            draft.pieces.remove(piece)
    if chosen.kind != slot.kind:
        draft.report(RETYPED, slot.id)
    chosen.slot, chosen.kind, chosen.blank = slot, slot.kind, not written
    if not written:
        chosen.source = slot.given


def _settle_code(
    draft: Draft, slot: Slot, parts: list[Piece], claims: dict[Slot, list[Piece]]
) -> Piece:
    """The answer cell is the last part that defines the answer before its check."""
    for piece in parts:
        piece.part_of = slot
    tests = [claims[test][0] for test in slot.tests if test in claims]
    check = next((draft.pieces.index(t) for t in tests if t in draft.pieces), len(draft.pieces))
    runnable = [piece for piece in parts if piece.kind == "code"] or parts
    defining = [piece for piece in runnable if names_in(piece.source).defines & slot.names]
    before = [piece for piece in defining if draft.pieces.index(piece) < check]
    return before[-1] if before else (defining or runnable)[0]


def _settle_unknown(draft: Draft) -> None:
    """Cells of an earlier release, whose exercise has since gone, are not the student's doing."""
    known = {slot.id for slot in draft.slots}
    unknown = {
        piece: id
        for piece in draft.pieces
        if not piece.slot and (id := cells.grade_id(piece.cell)) and id not in known
    }
    ids = set(unknown.values())
    for piece, id in unknown.items():
        paired = id + CHECK_SUFFIX in ids or id.removesuffix(CHECK_SUFFIX) in ids - {id}
        if cells.is_locked(piece.cell) and (piece.kind != "code" or cells.is_graded(piece.cell)):
            if piece.as_released or paired or piece.kind != "code":
                draft.pieces.remove(piece)
        elif piece.kind == "code" and not (paired or piece.as_released):
            draft.report(UNKNOWN, id)
