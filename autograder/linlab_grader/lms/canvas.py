"""Canvas's gradebook export.

On import Canvas finds students by ID and assignments by the number in a column's title, wants its
first headings letter for letter, and takes a blank cell to mean "erase the grade".
"""

import re
from collections.abc import Mapping

from linlab_grader.lms.names import squeezed, words
from linlab_grader.lms.seats import Seat, scaled
from linlab_grader.lms.table import Table, write_table
from linlab_grader.results import wording
from linlab_grader.results.model import Outline, StudentResult

_ALIASES = ("SIS User ID", "SIS Login ID", "Integration ID")
_FIXED_TITLES = {
    squeezed(title): title
    for title in ("Student", "LastName", "FirstName", "ID", *_ALIASES, "Root Account", "Section")
}
_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)")
_TOTAL = re.compile("(Current|Final|Override) (Score|Points|Grade)")
_GENERIC_WORDS = {
    "assignment",
    "chapter",
    "devoir",
    "exam",
    "homework",
    "hw",
    "lab",
    "tp",
    "worksheet",
}


def is_header(row: list[str]) -> bool:
    titles = set(map(squeezed, row))
    return "id" in titles and bool(titles & {"student", "lastname"})


class Gradebook:
    lms = "canvas"

    def __init__(self, table: Table, assignment: str, column: str | None) -> None:
        self.table = table
        self._at = {title: table.column([title]) for title in _FIXED_TITLES.values()}
        if self._at["Section"] is None:
            raise table.error("it has no column 'Section'; export the gradebook again")
        self._column = _choose_column(table, assignment, column)
        self._maximum = 0.0
        self._lines: list[int] = []
        self.seats: list[Seat] = []
        for line, row in table.rows.items():
            if squeezed(self._name(line)) == "pointspossible":
                self._maximum = table.number(line, self._column) if row[self._column].strip() else 0
                row[0] = row[0] if "Points Possible" in row[0] else "Points Possible"
            elif self._cell(line, "ID"):
                if self._name(line) != "Student, Test":  # Canvas's own "student view"
                    self.seats.append(self._seat(line))
            elif self._name(line) and self._cell(line, "Section"):
                raise table.error(f"{self._name(line)!r} has no ID", line)
            elif self._name(line):
                continue  # a footnote, which Canvas would take for a student
            self._lines.append(line)

    def filled(self, outline: Outline, results: Mapping[int, StudentResult]) -> bytes:
        rows = [[_FIXED_TITLES.get(squeezed(title), title) for title in self.table.header]]
        for line in self._lines:
            row = list(self.table.rows[line])
            excused = row[self._column].strip().upper() == "EX"
            if line in results and not excused:
                grade = scaled(results[line], outline, self._maximum or outline.max_score)
                if grade is not None:
                    row[self._column] = wording.number(grade)
            rows.append(row)
        return write_table(rows).encode("utf-8")

    def _cell(self, line: int, title: str) -> str:
        at = self._at[title]
        return "" if at is None else self.table.rows[line][at].strip()

    def _name(self, line: int) -> str:
        parts = (self._cell(line, title) for title in ("Student", "LastName", "FirstName"))
        return ", ".join(filter(None, parts))

    def _seat(self, line: int) -> Seat:
        id = re.sub(r"[.,]0+$", "", self._cell(line, "ID"))
        if not id.isdecimal():
            raise self.table.error(f"the ID {id!r} is not a whole number", line)
        aliases = [self._cell(line, title) for title in _ALIASES]
        return Seat(line, id, self._name(line), tuple(filter(None, aliases)))


def _choose_column(table: Table, assignment: str, asked: str | None) -> int:
    matches = enumerate(map(_ASSIGNMENT.fullmatch, table.header))
    columns = {at: m for at, m in matches if m and not _TOTAL.search(m[1])}
    if not columns:
        raise table.error("it has no assignment; publish the assignment in Canvas and export again")
    if asked is not None:
        chosen = [
            at for at, m in columns.items() if squeezed(asked) in map(squeezed, m.group(0, 1, 2))
        ]
    else:
        chosen = [at for at, m in columns.items() if len(columns) == 1 or _names(m[1], assignment)]
    if len(chosen) != 1:
        titles = ", ".join(repr(columns[at][0]) for at in chosen or columns)
        problem = "several columns fit" if chosen else "no column fits"
        raise table.error(f"{problem} {asked or assignment!r}; choose with --column among {titles}")
    return chosen[0]


def _names(title: str, assignment: str) -> bool:
    """Whether `title` is the assignment's name, give or take "Worksheet" and its number."""
    theirs, ours = (
        {word.lstrip("0") for word in words(text)} - _GENERIC_WORDS for text in (title, assignment)
    )
    unnumbered = {word for word in ours if not word.isdecimal()}
    return bool(theirs) and theirs in (ours, unnumbered)
