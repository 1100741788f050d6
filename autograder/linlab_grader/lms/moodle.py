"""Moodle's grading worksheet, in English or French.

On import Moodle wants its headings letter for letter, skips a blank grade and one above the
maximum, reads "12,5" as 12 in English, and takes a blank comment to mean "erase it".
"""

import html
import re
from collections.abc import Mapping
from datetime import datetime

from linlab_grader.lms.dates import read_date
from linlab_grader.lms.names import squeezed
from linlab_grader.lms.seats import Seat, scaled
from linlab_grader.lms.table import Table, write_table
from linlab_grader.results import wording
from linlab_grader.results.model import Outline, StudentResult

_TITLES = {
    "id": ("Identifier", "Identifiant"),
    "grade": ("Grade", "Note"),
    "graded_on": ("Last modified (grade)", "Dernière modification (note)"),
    "comment": ("Feedback comments", "Feedback par commentaires"),
    "maximum": ("Maximum grade", "Note maximale"),
    "scale": ("Scale", "Barème"),
    "name": ("Full name", "Nom complet"),
    "email": ("Email address", "Adresse de courriel"),
    "number": ("ID number", "Numéro d'identification"),
    "login": ("Username", "Nom d'utilisateur"),
    "status": ("Status", "Statut"),
    "team": ("Group", "Groupe"),
    "submitted": ("Last modified (submission)", "Dernière modification (travail remis)"),
    "due": ("Due date", "Date de remise", "Date d'échéance"),
}
_READ_ON_IMPORT = ("id", "grade", "graded_on", "comment")
_PARTICIPANT = re.compile(r"participant\s*(\d+)", re.IGNORECASE)
_LATE = re.compile(r"\d.* late|en retard de .*", re.IGNORECASE)
_EXTENSION = re.compile(r"(?:extension granted|prolongation accord)[^:]*:(.+)", re.IGNORECASE)
_OUR_COMMENT = re.compile(r"\[linlab: [^\]]*\]")


def is_header(row: list[str]) -> bool:
    return any(squeezed(cell) in ("identifier", "identifiant") for cell in row)


class Worksheet:
    lms = "moodle"

    def __init__(self, table: Table) -> None:
        self.table = table
        found = {field: table.column(titles) for field, titles in _TITLES.items()}
        self._at = {field: at for field, at in found.items() if at is not None}
        self._french = squeezed(table.header[self._at["id"]]) == "identifiant"
        if "scale" in self._at:
            raise table.error("Moodle grades this assignment on a scale; set it to points")
        for field in ("grade", "maximum", "graded_on"):
            if field not in self._at:
                title = _TITLES[field][self._french]
                raise table.error(f"it has no column {title!r}; download the worksheet again")
        lines = [line for line in table.rows if not self._is_remark(line)]
        self.seats = [self._seat(line) for line in lines]
        self._maxima = {line: self._maximum(line) for line in lines}

    def filled(self, outline: Outline, results: Mapping[int, StudentResult]) -> bytes:
        header = list(self.table.header)
        for field in self._at.keys() & _READ_ON_IMPORT:
            header[self._at[field]] = _TITLES[field][self._french]
        rows = [self._row(seat.line, outline, results.get(seat.line)) for seat in self.seats]
        return write_table([header, *rows]).encode("utf-8-sig")

    def _row(self, line: int, outline: Outline, result: StudentResult | None) -> list[str]:
        row, at = list(self.table.rows[line]), self._at
        if result is None:
            row[at["grade"]] = row[at["grade"]].replace(",", ".")
            return row
        maximum = self._maxima[line]
        grade = scaled(result, outline, maximum)
        row[at["grade"]] = "" if grade is None else wording.number(min(grade, maximum), 5)
        if "comment" in at:
            # A comment that is the instructor's alone stays exactly as it is.
            ours, theirs = _comment(outline, result), row[at["comment"]]
            row[at["comment"]] = _OUR_COMMENT.sub(ours, theirs) if theirs.strip() else ours
        return row

    def _cell(self, line: int, field: str) -> str:
        return self.table.rows[line][self._at[field]].strip() if field in self._at else ""

    def _is_remark(self, line: int) -> bool:
        """A footnote or a row of totals, which Moodle would choke on."""
        named = self._cell(line, "status") or self._cell(line, "graded_on")
        return not named and not _PARTICIPANT.fullmatch(self._cell(line, "id"))

    def _seat(self, line: int) -> Seat:
        identifier = self._cell(line, "id")
        participant = _PARTICIPANT.fullmatch(identifier)
        if not participant:
            raise self.table.error(f"{identifier!r} is not like 'Participant 123'", line)
        remarks = [part.strip() for part in html.unescape(self._cell(line, "status")).split(" - ")]
        extensions = [found[1] for found in map(_EXTENSION.match, remarks) if found]
        email = self._cell(line, "email")
        aliases = (
            email,
            email.partition("@")[0],
            *(self._cell(line, f) for f in ("number", "login")),
        )
        return Seat(
            line,
            lms_id=participant[1],
            name=self._cell(line, "name") or f"Participant {participant[1]}",
            aliases=tuple(filter(None, aliases)),
            team=self._cell(line, "team"),
            submitted=self._date(line, self._cell(line, "submitted")),
            due=self._date(line, extensions[0] if extensions else self._cell(line, "due")),
            late=next(filter(_LATE.fullmatch, remarks), ""),
        )

    def _maximum(self, line: int) -> float:
        maximum = self.table.number(line, self._at["maximum"])
        if not maximum:
            raise self.table.error("the maximum grade is 0; give the assignment points", line)
        return maximum

    def _date(self, line: int, text: str) -> datetime | None:
        if not squeezed(text):  # Moodle writes "-"
            return None
        try:
            return read_date(text, day_first=self._french or None)
        except ValueError as error:
            cause = f"{text.strip()!r} {error}; use the worksheet as Moodle wrote it"
            raise self.table.error(cause, line) from error


def _comment(outline: Outline, result: StudentResult) -> str:
    """Moodle shows a comment as HTML, so this holds nothing that a student wrote."""
    if result.score is None:
        return "[linlab: your file could not be read, so it has no grade]"
    if result.status == "needs_marking":
        return "[linlab: received, and not fully marked yet]"
    score = f"{wording.number(result.score)} of {wording.counted(outline.max_score, 'point')}"
    late = wording.lateness(result.lateness, outline.timezone)
    return f"[linlab: {score}. {late}]" if late else f"[linlab: {score}]"
