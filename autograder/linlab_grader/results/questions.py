"""An assignment's notebooks, cut into questions.

The text comes from the blank that the student was given, so a solution, a hidden test or a marking
guide has no way in.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from markupsafe import Markup

from linlab.mathml import typeset
from linlab_grader import cells
from linlab_grader.assignment import Assignment, Item
from linlab_grader.cells import Cell
from linlab_grader.results.cell_html import prose
from linlab_grader.results.model import Outline

_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>")

_Cells = list[tuple[str, Cell]]  # the blank's, each with the id that it has in the master


@dataclass
class Question:
    """The part of an item's section that is the same for everyone."""

    item: Item
    title: Markup = field(default_factory=Markup)
    statement: Markup = field(default_factory=Markup)
    facts: Markup = field(default_factory=Markup)  # that a proof may use
    reading: str = ""
    is_proof: bool = False
    answered_here: bool = False  # not so for a second test of the same answer
    hides_tests: bool = False


@dataclass(frozen=True)
class Layout:
    questions: list[Question]
    owners: dict[tuple[str, str], Question]  # by notebook and cell id
    given: dict[tuple[str, str], Cell]  # the blank's cells, likewise
    lead_in: set[tuple[str, str]]  # cells that set the next question's scene


@lru_cache(maxsize=4)
def layout_of(outline: Outline) -> Layout:
    layout = Layout([], {}, {}, set())
    assignment = outline.assignment
    for name, master in assignment.masters.items():
        for whole, given in zip(master["cells"], assignment.blanks[name]["cells"], strict=True):
            layout.given[name, whole["id"]] = given
        for item, whole, lead_in, own in _sections(assignment, name):
            question = _question(outline, item, [cell for _, cell in own])
            question.hides_tests = whole["source"].strip() != own[-1][1]["source"].strip()
            layout.lead_in.update((name, id) for id, _ in lead_in)
            layout.owners.update({(name, id): question for id, _ in lead_in + own})
            layout.questions.append(question)
    return layout


@lru_cache(maxsize=16)
def unmarked_ids(assignment: Assignment, name: str) -> set[str]:
    """The cells of this notebook whose pictures are on no marker's page, unless they are edited."""
    return {
        id
        for item, _, lead_in, own in _sections(assignment, name)
        for id, _ in (lead_in if item.manual else lead_in + own)
    }


def _sections(assignment: Assignment, name: str) -> Iterator[tuple[Item, Cell, _Cells, _Cells]]:
    """Each item of a notebook, the master's cell with its points, its lead-in and its own cells."""
    items = {item.cell: item for item in assignment.items if item.notebook == name}
    master, blank = assignment.masters[name], assignment.blanks[name]
    since: _Cells = []  # the cells after the last one with points
    for whole, given in zip(master["cells"], blank["cells"], strict=True):
        since.append((whole["id"], given))
        if item := items.get(cells.grade_id(whole) or ""):
            own = _own_cells(item, since)
            yield item, whole, _lead_in(since[: -len(own)]), own
            since = []


def _own_cells(item: Item, since: _Cells) -> _Cells:
    """From the item's statement, the last text before its first answer, to its points."""
    ids = [cells.grade_id(cell) for _, cell in since]
    first = next(at for at, id in enumerate(ids) if id in (*item.answers, item.cell))
    texts = [at for at, (_, cell) in enumerate(since[: first + 1]) if _is_text(cell)]
    return since[texts[-1] if texts else first :]


def _lead_in(before: _Cells) -> _Cells:
    """From the last text among the cells that precede a statement, unless one is an answer."""
    start = max((at for at, (_, cell) in enumerate(before) if _is_text(cell)), default=len(before))
    return [] if any(cells.is_answer(cell) for _, cell in before[start:]) else before[start:]


def _is_text(cell: Cell) -> bool:
    return cell["cell_type"] == "markdown" and not cells.is_answer(cell)


def _question(outline: Outline, item: Item, own: list[Cell]) -> Question:
    statement = "".join(prose(cell, keep_html=True) for cell in own if _is_text(cell))
    question = Question(item, title=Markup("<code>{}</code>").format(item.id))
    question.answered_here = any(map(cells.is_answer, own))
    if headings := list(_HEADING.finditer(statement)):
        question.title = Markup(headings[-1][2])
        statement = statement.replace(headings[-1][0], "")
    if exercise := outline.exercise(item):
        question.reading = exercise.section
        question.is_proof = exercise.kind == "prove"
        question.facts = Markup(typeset(exercise.statement_html()))
    question.statement = Markup(statement)
    return question
