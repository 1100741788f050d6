"""A notebook under repair: the student's cells (pieces), and the master's places for them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from linlab_grader import cells
from linlab_grader.cells import CHECK_SUFFIX, Cell, Notebook
from linlab_grader.notes import Note
from linlab_grader.repair.names import Names, names_in

STUDENT = "student"
_MOST_NAMED = 5
_COMMENT = re.compile("#.*")
CHECK_CALL = re.compile(r"""sheet\.check\(\s*["'](\w+)["']""")


def shape(source: str, kind: str) -> str:
    """The text, less what changes nothing: comments, spacing and the kind of quotes."""
    return "".join(
        (_COMMENT.sub("", source) if kind == "code" else source).replace("'", '"').split()
    )


@dataclass(eq=False)
class Slot:
    """A cell of the master."""

    position: int
    cell: Cell
    given: str  # its text in the student's copy
    names: frozenset[str] = frozenset()  # what an answer here must define
    tests: list["Slot"] = field(default_factory=list)  # those that judge an answer here

    def __post_init__(self) -> None:
        self.id, self.kind = cells.grade_id(self.cell), self.cell["cell_type"]
        self.is_answer, self.is_test = cells.is_answer(self.cell), cells.is_test(self.cell)
        self.is_fixed = bool(self.id) and not self.is_answer


@dataclass(eq=False)
class Piece:
    """A cell of the student's. Without a slot, it is one that they added."""

    source: str
    kind: str
    cell: Cell = field(default_factory=lambda: {"metadata": {}})  # as it was handed in
    slot: Slot | None = None
    part_of: Slot | None = None  # the answer of which it is a copy or a part
    blank: bool = False  # an answer cell that holds no answer
    pinned: bool = False  # an answer that must run where the student put it

    @property
    def names(self) -> Names:
        if self.slot and self.slot.is_fixed:
            return names_in(self.slot.cell["source"] if self.slot.kind == "code" else "")
        return names_in(self.source if self.kind == "code" else "")

    @property
    def checks(self) -> list[str]:
        """The exercises that it checked at home."""
        return CHECK_CALL.findall(_COMMENT.sub("", self.source)) if self.kind == "code" else []

    @property
    def attachments(self) -> dict[str, Any]:
        return self.cell.get("attachments", {})

    @property
    def was_handed_in(self) -> bool:
        return "source" in self.cell

    @property
    def as_released(self) -> bool:
        """Untouched since some release, though perhaps not the latest."""
        return cells.is_untouched(self.cell)

    def is_as_given(self, slot: Slot) -> bool:
        if self.source == slot.given or (self.as_released and cells.grade_id(self.cell) == slot.id):
            return True
        return shape(self.source, slot.kind) == shape(slot.given, slot.kind)


class Draft:
    def __init__(self, notebook: Notebook, master: Notebook, blank: Notebook) -> None:
        self.pieces = [Piece(cell["source"], cell["cell_type"], cell) for cell in notebook["cells"]]
        self.handed_in = tuple(self.pieces)  # in the student's order, whatever is then removed
        self.is_untagged = not any(map(cells.tags, notebook["cells"]))
        self.slots = slots_of(master, blank)
        self._repairs: dict[str, list[str]] = defaultdict(list)

    def placed(self) -> dict[Slot, Piece]:
        return {piece.slot: piece for piece in self.pieces if piece.slot}

    def added_after(self, piece: Piece) -> list[Piece]:
        """The student's own cells between this one and the next of the master's."""
        run = []
        for following in self.pieces[self.pieces.index(piece) + 1 :]:
            if following.slot:
                break
            run.append(following)
        return run

    def report(self, repair: str, cell: str | None) -> None:
        """`repair` is a sentence with {} for the cells that it was made to."""
        if cell and cell not in self._repairs[repair]:
            self._repairs[repair].append(cell)

    def notes(self) -> tuple[Note, ...]:
        return tuple(Note(text.format(_listed(ids))) for text, ids in self._repairs.items() if ids)


def slots_of(master: Notebook, blank: Notebook) -> list[Slot]:
    pairs = enumerate(zip(master["cells"], blank["cells"], strict=True))
    slots = [Slot(position, cell, given["source"]) for position, (cell, given) in pairs]
    ids = {slot.id for slot in slots}
    latest = None
    for slot in slots:
        if slot.is_answer and slot.kind == "code":
            named = slot.id == STUDENT or f"{slot.id}{CHECK_SUFFIX}" in ids
            slot.names = frozenset({slot.id or ""}) if named else names_in(slot.given).defines
            latest = slot
        elif slot.is_test and latest:
            latest.tests.append(slot)
    return slots


def _listed(ids: list[str]) -> str:
    more = len(ids) - _MOST_NAMED
    return ", ".join(id[:60] for id in ids[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
