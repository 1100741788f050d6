"""The cells of a notebook as a student is given them.

nbgrader's stub raises an error. A machine-checked exercise gets one that runs, so that
"Run All" on an untouched worksheet ends without a traceback.
"""

from collections.abc import Iterator

from linlab_grader import cells
from linlab_grader.cells import CHECK_SUFFIX, Cell, Notebook
from linlab_grader.course import CourseError

SOLUTION, HIDDEN_TESTS, MARK_SCHEME = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
_NBGRADER_CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
_NBGRADER_TEXT_STUB = ["YOUR ANSWER HERE"]


def blank_notebook(source: Notebook) -> Notebook:
    """A copy without solutions, hidden tests or mark schemes."""
    checked = checked_ids(source)
    blanks = []
    for cell in source["cells"]:
        blank = cell | {"source": without_solution(cell, checked)}
        for region in (HIDDEN_TESTS, MARK_SCHEME):
            kept = [line for inside, lines in _runs(blank, region) if not inside for line in lines]
            blank["source"] = "\n".join(kept)
        blanks.append(blank)
    return source | {"cells": blanks}


def checked_ids(notebook: Notebook) -> set[str]:
    ids = (cells.grade_id(cell) or "" for cell in notebook["cells"] if cells.is_test(cell))
    return {id.removesuffix(CHECK_SUFFIX) for id in ids if id.endswith(CHECK_SUFFIX)}


def without_solution(cell: Cell, checked: set[str]) -> str:
    runs = list(_runs(cell, SOLUTION))
    marked = any(inside for inside, _ in runs)
    if not cells.is_answer(cell):
        if marked:
            raise CourseError(f"{_name(cell)} holds a solution but is not an answer cell.")
        return "".join(cell["source"])
    if not marked:
        return "\n".join(_stub(cell, checked, indent="", whole_cell=True))
    kept = []
    for inside, lines in runs:
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
        kept += _stub(cell, checked, indent, whole_cell=False) if inside else lines
    return "\n".join(kept)


def secrets(cell: Cell) -> list[str]:
    """Each passage of the cell that a student must not be given."""
    regions = [
        "\n".join(lines[1:-1])
        for region in (SOLUTION, HIDDEN_TESTS, MARK_SCHEME)
        for inside, lines in _runs(cell, region)
        if inside
    ]
    return regions or ["".join(cell["source"])] * cells.is_answer(cell)


def _stub(cell: Cell, checked: set[str], indent: str, whole_cell: bool) -> list[str]:
    id = cells.grade_id(cell) or ""
    if cell["cell_type"] != "code":
        lines = _NBGRADER_TEXT_STUB
    elif id == "student":
        lines = ['student = "..."']
    elif id not in checked:
        lines = _NBGRADER_CODE_STUB
    elif id.startswith("proof_"):
        comment = "# Your proof, one step a line."
        lines = [f'{id} = r"""', comment, '"""'] if whole_cell else [comment]
    else:
        lines = ["...  # your code" if indent else f"{id} = ...  # your answer"]
    return [indent + line for line in lines]


def _runs(cell: Cell, region: str) -> Iterator[tuple[bool, list[str]]]:
    """The cell's lines, cut into runs inside (markers included) and outside such a region."""
    inside = False
    run: list[str] = []
    for line in "".join(cell["source"]).split("\n"):
        begins, ends = f"BEGIN {region}" in line, f"END {region}" in line
        if (begins and inside) or (ends and not inside):
            raise CourseError(f"In {_name(cell)}, BEGIN {region} and END {region} do not pair up.")
        if begins:
            yield from [(False, run)] * bool(run)
            inside, run = True, []
        run.append(line)
        if ends:
            yield True, run
            inside, run = False, []
    if inside:
        raise CourseError(f"In {_name(cell)}, BEGIN {region} has no END {region}.")
    yield from [(False, run)] * bool(run)


def _name(cell: Cell) -> str:
    return f"the cell {cells.grade_id(cell) or ''.join(cell['source'])[:30]!r}"
