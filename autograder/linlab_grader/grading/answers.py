"""Digests of a notebook's answers, by which a person's marks are tied to what they read."""

from collections.abc import Iterable

from linlab.execution.names import names_in
from linlab_grader import cells
from linlab_grader.assignment import Assignment, Item
from linlab_grader.cells import Cell, Notebook
from linlab_grader.digests import digest


def answer_digests(assignment: Assignment, name: str, notebook: Notebook) -> dict[str, str]:
    """By "notebook/cell", for each cell that takes a mark or a comment."""
    own, read = {}, {}
    for position, cell in enumerate(notebook["cells"]):
        if cells.is_answer(cell) or cells.is_task(cell):
            parts = [] if cells.is_task(cell) else [cell]
            parts += _continuation(cell, notebook["cells"][position + 1 :])
            own[cells.grade_id(cell)], read[cells.grade_id(cell)] = _digest(parts), parts
    for item in assignment.items:
        if item.notebook == name and item.cell not in own:
            covered = [part for answer in item.answers for part in read.get(answer, ())]
            elsewhere = [c for c in _behind(assignment, item, notebook) if c not in covered]
            answers = [own.get(answer) for answer in item.answers]
            own[item.cell] = digest([*answers, _digest(elsewhere)] if elsewhere else answers)
    return {f"{name}/{cell}": answer for cell, answer in own.items()}


def _digest(parts: Iterable[Cell]) -> str:
    return digest([[part["source"].strip(), part.get("attachments") or None] for part in parts])


def _behind(assignment: Assignment, item: Item, notebook: Notebook) -> list[Cell]:
    """The student's cells that make up a proof, wherever they stand: a draft, a second attempt."""
    exercise = assignment.checks and assignment.checks.exercises.get(item.id)
    if not exercise or exercise.kind != "prove":
        return []
    given = {c["source"] for c in assignment.blanks[item.notebook]["cells"]}
    code = [c for c in notebook["cells"] if c["cell_type"] == "code" and c["source"] not in given]
    wanted, found, count = {item.id}, list[Cell](), -1
    while len(found) > count:
        count, found = len(found), [c for c in code if _sets_any(c["source"], wanted)]
        wanted = wanted.union(*(names_in(cell["source"]).uses for cell in found)) - {"sheet"}
    return found


def _sets_any(source: str, names: set[str]) -> bool:
    if not any(name in source for name in names):
        return False
    return not names.isdisjoint(names_in(source).binds | names_in(source).alters)


def _continuation(answer: Cell, following: Iterable[Cell]) -> list[Cell]:
    """The added cells under an answer that a marker would read as part of it."""
    parts = []
    for cell in following:
        if cells.grade_id(cell):
            break
        if not cell["source"].strip():
            continue
        if cells.is_task(answer) or cell["cell_type"] == answer["cell_type"] == "markdown":
            parts.append(cell)
        elif cell["cell_type"] == answer["cell_type"]:
            added, own = names_in(cell["source"]), names_in(answer["source"])
            used = own.binds.union(*own.functions.values())
            if (added.binds | added.alters) & used:
                parts.append(cell)
    return parts
