"""A notebook under repair: the student's cells (pieces), and the master's places for them."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from linlab.execution.names import Names, names_in
from linlab.execution.steps import Step
from linlab_grader import cells
from linlab_grader.cells import Cell, Notebook
from linlab_grader.notes import Note, first_few

_COMMENT = re.compile("#.*")


@lru_cache(maxsize=512)
def bare_text(source: str, kind: str) -> str:
    """The text without comments, spacing or a difference between the two kinds of quotes."""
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
    is_skipped: bool = False  # tagged so that nbgrader does not run it
    is_id: bool = False  # the cell for the student's id
    is_fixed: bool = False  # the master's text is used, whatever the student made of it

    def __post_init__(self) -> None:
        self.id, self.kind = cells.grade_id(self.cell), self.cell["cell_type"]
        self.is_answer, self.is_test = cells.is_answer(self.cell), cells.is_test(self.cell)
        self.exercise = cells.exercise_of(self.cell)


@dataclass(eq=False)
class Piece:
    """A cell of the student's. Without a slot, it is one that they added."""

    source: str
    kind: str
    cell: Cell = field(default_factory=lambda: {"metadata": {}})  # as it was handed in
    slot: Slot | None = None
    blank: bool = False  # an answer cell that holds no answer
    steps: list[Step] = field(default_factory=list)

    @property
    def names(self) -> Names:
        return names_in(self.source if self.kind == "code" else "")

    @property
    def attachments(self) -> dict[str, Any]:
        return self.cell.get("attachments", {})

    @property
    def count(self) -> int | None:
        return self.cell.get("execution_count")

    @property
    def was_handed_in(self) -> bool:
        return "source" in self.cell

    @property
    def as_released(self) -> bool:
        """Untouched since some release, though perhaps not the latest."""
        return self.was_handed_in and cells.is_untouched(self.cell)

    def is_as_given(self, slot: Slot) -> bool:
        if self.source == slot.given or (self.as_released and cells.grade_id(self.cell) == slot.id):
            return True
        # A person reads the comments in an answer that they mark.
        kind = "markdown" if slot.is_answer and cells.is_graded(slot.cell) else slot.kind
        return bare_text(self.source, kind) == bare_text(slot.given, kind)


class Draft:
    def __init__(self, notebook: Notebook, master: Notebook, blank: Notebook) -> None:
        self.pieces = [Piece(cell["source"], cell["cell_type"], cell) for cell in notebook["cells"]]
        self.is_untagged = not any(map(cells.tags, notebook["cells"]))
        self.slots = slots_of(master, blank)
        self._repairs: dict[str, list[str]] = defaultdict(list)

    @property
    def steps(self) -> list[Step]:
        return [step for piece in self.pieces for step in piece.steps]

    @property
    def seed(self) -> str:
        """For the checks' inputs: the same for the same work, however it was saved or zipped."""
        theirs = [
            piece.source
            for piece in self.pieces
            if piece.kind == "code" and not (piece.slot and piece.is_as_given(piece.slot))
        ]
        return hashlib.sha256(json.dumps(theirs).encode()).hexdigest()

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
        return tuple(Note(text.format(listed(ids))) for text, ids in self._repairs.items() if ids)


def slots_of(master: Notebook, blank: Notebook) -> list[Slot]:
    pairs = enumerate(zip(master["cells"], blank["cells"], strict=True))
    slots = [Slot(position, cell, given["source"]) for position, (cell, given) in pairs]
    exercises = {slot.exercise for slot in slots if slot.exercise}
    latest = None
    for slot in slots:
        tags = blank["cells"][slot.position]["metadata"].get("tags", ())
        slot.is_skipped = "skip-execution" in tags
        slot.is_id = bool(exercises) and slot.id == cells.STUDENT
        if slot.id and not slot.is_answer:
            # A worksheet's given code is the student's to edit. nbgrader throws such edits away.
            is_whole = slot.cell["source"] == slot.given  # nothing in it was hidden
            is_editable = exercises and slot.kind == "code" and is_whole and not slot.is_test
            slot.is_fixed = not is_editable
        if slot.is_answer and slot.kind == "code":
            named = slot.is_id or slot.id in exercises
            slot.names = frozenset({slot.id or ""}) if named else names_in(slot.given).defines
            latest = slot
        elif slot.is_test and latest:
            latest.tests.append(slot)
    return slots


def listed(ids: list[str]) -> str:
    """The first few of these ids, for a note."""
    return first_few([id[:60] for id in ids])
