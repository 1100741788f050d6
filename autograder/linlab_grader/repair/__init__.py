"""Puts a damaged notebook back in shape, so that a student loses only what is really wrong.

`matching` finds the master's cells among the student's, `identity` and `answers` find an id and
answers that were written elsewhere, `ordering` decides where each cell runs, and `supply` makes up
for cells that were run out of order. The student's code is parsed, never run.
"""

import hashlib
import json
from dataclasses import dataclass

from linlab_grader import cells
from linlab_grader.cells import Cell, Notebook
from linlab_grader.notes import Note
from linlab_grader.repair.answers import find_code_answers, find_written_answers
from linlab_grader.repair.draft import Draft, Piece
from linlab_grader.repair.identity import mend_id
from linlab_grader.repair.matching import match
from linlab_grader.repair.ordering import put_in_order
from linlab_grader.repair.supply import supply_definitions


@dataclass(frozen=True)
class Repaired:
    notebook: Notebook  # each of the master's nbgrader cells once, the student's own among them
    notes: tuple[Note, ...]

    @property
    def seed(self) -> str:
        """For the checks' inputs: the same for the same work, however it was saved or zipped."""
        theirs = [
            cell["source"]
            for cell in self.notebook["cells"]
            if cell["cell_type"] == "code" and not cells.is_untouched(cell)
        ]
        return hashlib.sha256(json.dumps(theirs).encode()).hexdigest()


def repair(notebook: Notebook, master: Notebook, blank: Notebook | None = None) -> Repaired:
    """`notebook` comes from `read_notebook`. `blank` is the master without its hidden tests."""
    draft = Draft(notebook, master, blank or master)
    match(draft)
    mend_id(draft)
    find_code_answers(draft)
    put_in_order(draft)
    find_written_answers(draft)
    supply_definitions(draft)
    made = [_cell(piece, position) for position, piece in enumerate(draft.pieces)]
    return Repaired(master | {"cells": made}, draft.notes())


def _cell(piece: Piece, position: int) -> Cell:
    if piece.slot and piece.slot.is_fixed:
        return dict(piece.slot.cell)
    if piece.slot and piece.slot.id:
        cell = piece.slot.cell | {"source": piece.source}
    else:
        id = f"student-cell-{position}"
        cell = {"id": id, "cell_type": piece.kind, "metadata": {}, "source": piece.source}
        if piece.kind == "code":
            cell |= {"outputs": [], "execution_count": None}
    if piece.attachments and cell["cell_type"] == "markdown":
        cell["attachments"] = piece.attachments
    return cell
