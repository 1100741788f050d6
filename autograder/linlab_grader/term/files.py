"""The term's table, and the file that takes its marks to Moodle's or Canvas's gradebook.

A blank cell would erase a grade on either site, so an open mark has no row. Moodle gives a row with
a blank identifier to the student above it, and stops at one that it does not know.
"""

from collections.abc import Mapping, Sequence

from linlab_grader.lms import canvas
from linlab_grader.lms.rows import Roster, grade_text
from linlab_grader.lms.table import write_table
from linlab_grader.results import wording
from linlab_grader.results.grades import as_text
from linlab_grader.settings.term import Group
from linlab_grader.term.marks import TermMark

_TITLE = "Term mark"
_MOODLE_IDENTIFIERS = {"email": "Email address", "number": "ID number", "login": "Username"}


def grades_csv(marks: Sequence[TermMark], groups: Sequence[Group], out_of: float) -> bytes:
    """Groups and assignments are in per cent."""
    names = [name for group in groups for name in group.assignments]
    several = [group.name for group in groups if len(group.assignments) > 1]
    header = ["student", "name", "email", "status", "total", "out_of", "so_far"]
    rows = [[*header, *(f"{name} (group)" for name in several), *names, "notes"]]
    for mark in marks:
        person = mark.person
        row = [person.student, person.name, person.email, mark.status]
        row += map(_number, (mark.total, out_of, mark.so_far))
        row += (_number(mark.groups[name], 100) for name in several)
        row += (_number(person.work[name].share, 100) for name in names)
        rows.append([*row, " ".join(notes(mark, names))])
    return write_table([list(map(as_text, row)) for row in rows]).encode(errors="replace")


def notes(mark: TermMark, names: Sequence[str]) -> list[str]:
    words = {
        "missing": "Missing",
        "excused": "Excused",
        "needs_marking": "To mark",
        "provisional": "A proof to read",
        "unreadable": "Unreadable",
        "pending": "Still to come",
    }
    work = mark.person.work
    listed = {word: [n for n in names if work[n].state == state] for state, word in words.items()}
    listed["Dropped"] = [name for name in names if name in mark.dropped]
    sentences = [f"{word}: {', '.join(found)}." for word, found in listed.items() if found]
    return sentences + [work[name].note for name in names if work[name].note]


def upload_files(
    marks: Sequence[TermMark], rosters: Mapping[str, Roster], out_of: float
) -> tuple[dict[str, bytes], list[str]]:
    """The file for the site by its name, and notices. `rosters` has the latest first."""
    final = [(mark.person, round(mark.total, 2)) for mark in marks if mark.total is not None]
    for name, roster in rosters.items():
        placed = [(person.rows[name], total) for person, total in final if name in person.rows]
        if isinstance(roster, canvas.Gradebook):
            content = roster.with_column(_TITLE, out_of, {row.line: total for row, total in placed})
        elif field := max(_MOODLE_IDENTIFIERS, key=lambda f: _count(roster, f)):
            if not _count(roster, field):
                continue
            placed = [(row, total) for row, total in placed if getattr(row, field)]
            rows = [[as_text(getattr(row, field)), grade_text(total)] for row, total in placed]
            content = write_table([[_MOODLE_IDENTIFIERS[field], _TITLE], *rows]).encode()
        notices = []
        if left_out := len(final) - len(placed):
            notices.append(
                f"The file to upload lacks {wording.counted(left_out, 'student')} with a mark, "
                f"whom the latest roster (that of {name}) does not identify."
            )
        return {f"{roster.lms}.csv": content}, notices
    return {}, ["There is no file to upload: no roster has given an email address or ID number."]


def _count(roster: Roster, field: str) -> int:
    return sum(bool(getattr(row, field)) for row in roster.rows)


def _number(value: float | None, scale: float = 1) -> str:
    return "" if value is None else wording.number(value * scale)
