"""The `linlab mark` command: write the markers' pages, or take their saved files in."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from linlab_grader.assignment import Assignment
from linlab_grader.course import Course, CourseError, os_errors_explained
from linlab_grader.gradebook import Gradebook, open_gradebook, transaction
from linlab_grader.gradebook.people import full_names
from linlab_grader.gradebook.record import Record, load_records
from linlab_grader.gradebook.state import load_state, save_state
from linlab_grader.grading.outputs import republish
from linlab_grader.keys import student_key
from linlab_grader.marking.answers import FORMGRADER, Answer, comment_cell, graded_answers
from linlab_grader.marking.marks import QuestionMarks
from linlab_grader.marking.marks_file import questions_from, questions_to_json, read_marks_file
from linlab_grader.marking.merge import Merged, merge_question
from linlab_grader.marking.page import marking_page
from linlab_grader.marking.shares import deal
from linlab_grader.results.model import Outline
from linlab_grader.results.wording import counted
from linlab_grader.settings import Settings
from linlab_grader.writing import Writer, exclusive

SOLE_MARKER = "marker"


@dataclass(frozen=True)
class Told:
    """What the command tells the instructor as it ends."""

    lines: list[str]
    exit_status: int = 0

    def __str__(self) -> str:
        # A file's text could otherwise carry commands to the terminal.
        return "\n".join("".join(c if c.isprintable() else " " for c in t) for t in self.lines)


@dataclass(frozen=True)
class _Graded:
    """An assignment that has been graded, with the course locked."""

    assignment: Assignment
    db: sqlite3.Connection
    writer: Writer
    book: Gradebook
    records: dict[str, Record]

    def answers(self) -> list[Answer]:
        return list(graded_answers(self.assignment, self.records, self.book.marks()))

    @cached_property
    def merged(self) -> dict[str, QuestionMarks]:
        """For each item, what earlier merges took in."""
        stored = questions_from(load_state(self.db, self.assignment.name, "merged_marks"))
        return stored | {
            item.id: stored.get(item.id, QuestionMarks(item.points)).out_of(item.points)
            for item in self.assignment.items
        }


def write_pages(course: Course, name: str, markers: Sequence[str] = ()) -> Told:
    """With no `markers`, those of the last time."""
    markers = _names(markers)
    with _graded(course, name) as graded:
        assignment, db = graded.assignment, graded.db
        everything = graded.answers()
        answers = [answer for answer in everything if answer.is_for_a_person]
        answers = _without_overrides(answers, graded.merged)
        before = load_state(db, assignment.name, "markers")
        markers = markers or before.get("markers", [SOLE_MARKER])
        shares = deal({answer.submission for answer in answers}, markers, before.get("shares", {}))
        folder, outline = course.results(assignment.name) / "marking", Outline(assignment)
        lines, written, names = [], set(), full_names(db)
        for marker in markers:
            own = [answer for answer in answers if shares[answer.submission] == marker]
            if own:
                storage = f"{graded.book.structure.id} {marker}"
                page = marking_page(
                    outline, marker, storage, own, graded.records, names, graded.merged
                )
                written.add(path := folder / _page_name(marker))
                graded.writer.write(path, page)
                waiting = sum(answer.is_waiting for answer in own)
                lines.append(f"{_shown(path)}: {counted(len(own), 'answer')}, {waiting} to mark.")
            elif answers:
                lines.append(f"{marker} has no page: there are more markers than submissions.")
        for path in {folder / _page_name(m) for m in before.get("markers", ())} - written:
            path.unlink(missing_ok=True)
        save_state(db, assignment.name, "markers", {"markers": markers, "shares": shares})
    if answers:
        lines.append(
            "Each marker opens their page in a browser, marks, and sends back the file that it "
            f"saves. Then run `linlab mark {assignment.name} --merge FILE...`."
        )
    else:
        lines.append(f"{assignment.name} has no answer to mark by hand.")
    readable = {student for student, record in graded.records.items() if not record.unreadable}
    if left_out := readable - {answer.student for answer in everything}:
        lines.append(
            f"Left out, until `linlab grade` has graded them again: {', '.join(sorted(left_out))}."
        )
    return Told(lines)


def merge_files(course: Course, name: str, paths: Sequence[Path]) -> Told:
    """The status is 1 if a mark was refused or is in conflict. All the others are taken."""
    settings = Settings.load(course)
    files = [read_marks_file(path, course.assignment_folder(name).name) for path in paths]
    with _graded(course, name) as graded:
        assignment, db = graded.assignment, graded.db
        with transaction(db):
            students = {marks.id: student for student, marks in graded.book.marks().items()}
            answers: dict[str, dict[str, Answer]] = defaultdict(dict)
            for answer in graded.answers():
                answers[answer.item.id][answer.key] = answer
            results: dict[str, Merged] = {}
            for item in assignment.items:
                given = [f.questions[item.id] for f in files if item.id in f.questions]
                given = [question.out_of(item.points) for question in given]
                before = graded.merged[item.id]
                if given:
                    results[item.id] = merge_question(
                        item.id, before, given, answers[item.id], students
                    )
            changes = [change for merged in results.values() for change in merged.changes]
            for answer, score, comment in changes:
                cell = f"{answer.item.notebook}/{answer.item.cell}"
                commented = comment_cell(answer.item)
                graded.book.save_mark(
                    answer.submission, cell, score, commented, comment, answer.is_referred
                )
            after = graded.merged | {id: merged.marks for id, merged in results.items()}
            save_state(db, assignment.name, "merged_marks", questions_to_json(after))
        summary = republish(assignment, settings, db, graded.writer)
    unknown = {id for file in files for id in file.questions} - results.keys()
    refused = [f"{id}: {assignment.name} no longer has this question." for id in unknown]
    refused += [line for merged in results.values() for line in merged.refused]
    conflicts = [line for merged in results.values() for line in merged.conflicts]
    overruled = [line for merged in results.values() for line in merged.overruled]
    lines = [f"{counted(len(changes), 'mark')} new or changed, from {counted(len(files), 'file')}."]
    lines += _listed("Refused. `linlab mark` writes pages with the present answers:", refused)
    lines += _listed("In conflict. Settle each in formgrader, or on a new page:", conflicts)
    lines += _listed("Changed in formgrader since they were merged, and left so:", overruled)
    lines += [str(summary).splitlines()[0], *summary.notices]
    lines.append(f"All that is in {_shown(summary.folder)}/ has these marks.")
    return Told(lines, int(bool(refused or conflicts)))


@contextmanager
def _graded(course: Course, name: str) -> Iterator[_Graded]:
    assignment = Assignment.load(replace(course, root=course.root.resolve()), name)
    not_yet = CourseError(f"Run `linlab grade {assignment.name} INPUT` first.")
    if not assignment.course.gradebook.exists():
        raise not_yet
    assignment.verify()
    with (
        os_errors_explained("Stopped: {}. Put that right and run it again."),
        exclusive(assignment.course) as writer,
        open_gradebook(assignment.course) as db,
    ):
        if "config_digest" not in load_state(db, assignment.name, "published"):
            raise not_yet
        book = Gradebook(db, assignment)
        yield _Graded(assignment, db, writer, book, load_records(db, assignment.name))


def _without_overrides(answers: list[Answer], merged: dict[str, QuestionMarks]) -> list[Answer]:
    """A check's score that was overridden in formgrader is no marker's business."""
    return [
        a
        for a in answers
        if a.item.manual or a.is_waiting or a.is_referred or a.key in merged[a.item.id].marks
    ]


def _names(given: Sequence[str]) -> list[str]:
    names = [name.strip() for text in given for name in text.split(",") if name.strip()]
    if given and not names:
        raise CourseError("--markers needs a name for each marker.")
    if FORMGRADER in names:
        raise CourseError(f"A marker cannot be called {FORMGRADER}.")
    pages = Counter(_page_name(name).casefold() for name in names)
    if twice := [name for name in names if pages[_page_name(name).casefold()] > 1]:
        raise CourseError(f"Two markers are called {twice[0]}: give each a name of their own.")
    return names


def _page_name(marker: str) -> str:
    return f"{student_key(marker)}.html"


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def _listed(title: str, lines: list[str]) -> list[str]:
    return [title, *(f"  {line}" for line in sorted(lines))] if lines else []
