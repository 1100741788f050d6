"""Everyone in the class, with their work on each assignment that has been graded."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from linlab_grader.course import CourseError
from linlab_grader.gradebook.book import due_date
from linlab_grader.gradebook.record import load_records
from linlab_grader.gradebook.state import load_state
from linlab_grader.grading.identities import roster_keys
from linlab_grader.grading.lateness import unclear_extensions
from linlab_grader.grading.rosters import find_roster, match_roster
from linlab_grader.grading.summary import Summary
from linlab_grader.grading.uploads import typed_grade
from linlab_grader.lms.matching import Matching
from linlab_grader.lms.rows import Roster, RosterRow
from linlab_grader.results import wording
from linlab_grader.results.model import StudentResult
from linlab_grader.settings.deadlines import Deadlines
from linlab_grader.settings.tables import invalid
from linlab_grader.spelling import unordered

State = Literal[
    "graded", "provisional", "missing", "excused", "needs_marking", "unreadable", "pending"
]


@dataclass(frozen=True)
class Work:
    """One person's standing on one assignment. It is pending until it is graded, or due."""

    state: State
    share: float | None = None  # of the maximum, less any late penalty; None unless it counts
    note: str = ""


@dataclass
class Person:
    student: str
    name: str
    email: str = ""
    rows: dict[str, RosterRow] = field(default_factory=dict)  # by assignment
    work: dict[str, Work] = field(default_factory=dict)  # likewise
    handed_in_as: dict[str, str] = field(default_factory=dict)  # likewise; perhaps a team's key

    @property
    def names(self) -> set[str]:
        """All that they may be called, each as `unordered` spells it."""
        names = [self.student, self.name, self.email, self.email.partition("@")[0]]
        names += [name for row in self.rows.values() for name in (row.number, row.login)]
        return set(map(unordered, names)) - {""}


def gather(
    db: sqlite3.Connection,
    deadlines: Deadlines,
    counted: Sequence[str],
    graded: Mapping[str, Summary],
) -> tuple[list[Person], dict[str, Roster]]:
    """The people, each with their work on all of `counted`, and the roster of each assignment."""
    people = {person.student: person for person in _without_work(db)}
    matchings, unclear = {}, []
    for name, summary in graded.items():
        submitters = [record.submitter for record in load_records(db, name).values()]
        if matching := match_roster(find_roster(db, name), submitters)[0]:
            matchings[name] = matching
            _add_roster(db, people, summary, matching)
        if name in counted:
            found = unclear_extensions(deadlines, name, submitters, matching)
            unclear += [(name, who, sentence) for who, sentence in found.items()]
    for name, summary in graded.items():
        placed = matchings[name].rows if name in matchings else {}
        others = [r for r in summary.results if r.status != "missing" and r.student not in placed]
        _add_by_name(people, summary, others)
    for student, email in db.execute("SELECT id, email FROM student WHERE email NOT NULL"):
        if student in people:
            people[student].email = people[student].email or email
    everyone = list(people.values())
    for name, who, sentence in unclear:  # it is clear if it names one person who handed in nothing
        called = [person for person in everyone if unordered(who) in person.names]
        if len(called) != 1 or name in called[0].work:
            raise CourseError(f"In {name}, a late penalty may be wrong. {sentence}")
    for name in counted:
        _fill_in(everyone, name, name in graded, due_date(db, name), deadlines)
    return everyone, {name: matching.roster for name, matching in matchings.items()}


def excuse(people: list[Person], excused: Mapping[str, Sequence[str]]) -> None:
    """`excused` says who is, by assignment."""
    for name, everyone in excused.items():
        for who in everyone:
            called = [p for p in people if who in (p.student, p.handed_in_as.get(name))]
            if not called and len(called := [p for p in people if unordered(who) in p.names]) != 1:
                fits = " and ".join(person.student for person in called) or "nobody"
                cause = f"term.excused names {who!r}, which fits {fits}: write it as in grades.csv"
                raise invalid(cause)
            for person in called:
                person.work[name] = Work("excused")


def _without_work(db: sqlite3.Connection) -> Iterator[Person]:
    """Those whom the instructor entered in nbgrader, and who have handed in nothing."""
    for student, first, last in db.execute(
        """SELECT id, first_name, last_name FROM student WHERE first_name NOT NULL
        AND id NOT IN (SELECT student_id FROM submitted_assignment)"""
    ):
        yield Person(student, " ".join(filter(None, (first, last))))


def _add_roster(
    db: sqlite3.Connection, people: dict[str, Person], summary: Summary, matching: Matching
) -> None:
    name, results = summary.outline.assignment.name, {r.student: r for r in summary.results}
    owners = {row: student for student, rows in matching.rows.items() for row in rows}
    uploads = load_state(db, name, "uploads")
    for row, key in roster_keys(db, matching).items():
        person = people.setdefault(key, Person(key, row.name))
        person.rows[name], person.email = row, row.email or person.email
        if row in owners:
            person.handed_in_as[name] = owners[row]
        if typed := _typed(typed_grade(row, uploads), row, summary):
            person.work[name] = typed
        elif row in owners:
            person.work[name] = _work(results[owners[row]], summary)


def _add_by_name(people: dict[str, Person], summary: Summary, results: list[StudentResult]) -> None:
    """Work that no roster places. Left to a person of its own, it would give two people a 0."""
    name = summary.outline.assignment.name
    by_name: dict[str, list[Person]] = defaultdict(list)
    for person in people.values():
        for each in person.names:
            by_name[each].append(person)
    senders = Counter(unordered(result.name) for result in results)
    for result in sorted(results, key=lambda result: result.student not in people):
        work, called = _work(result, summary), by_name[unordered(result.name)]
        if result.student in people and name not in people[result.student].work:
            people[result.student].work[name] = work
        elif len(called) == senders[unordered(result.name)] == 1 and name not in called[0].work:
            note = f"{name} was handed in as {result.student}, and matched by name."
            called[0].work[name] = replace(work, note=note)
        elif called:
            note = (
                f"{result.student} in {name} may be theirs: grade it with a roster, or remove it."
            )
            for person in called:
                person.work[name] = Work("pending", note=note)
        else:
            people[result.student] = Person(result.student, result.name, work={name: work})


def _work(result: StudentResult, summary: Summary) -> Work:
    if not result.is_scored or result.score is None:
        return Work(result.status)
    state: State = "graded" if result.status == "graded" else "provisional"
    return Work(state, result.score / (summary.outline.max_score or 1))


def _typed(grade: float | str | None, row: RosterRow, summary: Summary) -> Work | None:
    """A grade that a person typed on the site stands there, so it stands here."""
    if not isinstance(grade, float):
        return Work("excused") if str(grade).upper() == "EX" else None
    name, most = summary.outline.assignment.name, row.maximum or summary.outline.max_score or 1
    note = f"{name} counts as typed on the site: {wording.number(grade)} of {wording.number(most)}."
    return Work("graded", grade / most, note)


def _fill_in(
    people: list[Person], name: str, is_graded: bool, due: datetime | None, deadlines: Deadlines
) -> None:
    """The work of those who handed in none."""
    now = datetime.now(UTC).replace(tzinfo=None)
    running = {
        unordered(who) for who, until in deadlines.extensions.get(name, {}).items() if until > now
    }
    is_due = is_graded and (due or now) <= now
    roster_now = datetime.now(deadlines.zone).replace(tzinfo=None)  # its times are local ones
    for person in people:
        if name not in person.work:
            own = person.rows[name].due if name in person.rows else None
            waits = not is_due or running & person.names or (own and own > roster_now)
            person.work[name] = Work("pending") if waits else Work("missing", 0.0)
