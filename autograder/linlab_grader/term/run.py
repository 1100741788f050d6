"""One run of `linlab term`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from unicodedata import normalize

from linlab_grader.course import Course, CourseError
from linlab_grader.gradebook import open_gradebook
from linlab_grader.gradebook.record import load_records
from linlab_grader.gradebook.state import load_state, save_state
from linlab_grader.grading.options import Options
from linlab_grader.grading.publish import write_table_keeping_edits, write_uploads
from linlab_grader.grading.run import grade
from linlab_grader.grading.summary import Summary
from linlab_grader.results import wording
from linlab_grader.settings import Settings
from linlab_grader.settings.term import TermRules
from linlab_grader.term import files
from linlab_grader.term.marks import TermMark, default_groups, term_mark
from linlab_grader.term.people import excuse, gather
from linlab_grader.term.report import report_html
from linlab_grader.writing import exclusive

_NAME = "term"


def write_term(course: Course, confined: bool = True) -> list[str]:
    """Write results/term/, and return the lines to tell the instructor."""
    settings = Settings.load(course)
    rules = TermRules.read(settings.term, course.assignment_names())
    graded = _up_to_date(course, settings, rules, confined)
    groups, notices = rules.groups, []
    if not groups:
        groups, rule = default_groups(graded)
        notices.append(rule)
    if not groups:
        raise CourseError("Nothing that counts has been graded yet: a mock exam does not.")
    counted = [name for group in groups for name in group.assignments]
    if left_out := [name for name in graded if name not in counted]:
        notices.append(f"Graded, but in no group, so not counted: {', '.join(left_out)}.")
    if dropped := sorted(
        n for n in settings.chapters.dropped - {*counted} if course.results(n).exists()
    ):
        notices.append(f"Dropped under [course], so not counted: {', '.join(dropped)}.")
    folder = course.results(_NAME)
    with exclusive(course) as writer, open_gradebook(course) as db:
        people, rosters = gather(db, settings.deadlines, counted, graded)
        excuse(people, rules.excused)
        people.sort(key=lambda person: (normalize("NFKD", person.name).casefold(), person.student))
        marks = [term_mark(person, groups, rules.out_of) for person in people]
        latest_first = dict(reversed(rosters.items()))
        uploads, unplaced = files.upload_files(marks, latest_first, rules.out_of)
        state, table = (
            load_state(db, _NAME, "published"),
            files.grades_csv(marks, groups, rules.out_of),
        )
        written, edited = write_table_keeping_edits(
            writer, folder, table, state.get("grades_digest")
        )
        notices += [*unplaced, *edited]
        writer.write(
            folder / "report.html", report_html(marks, groups, rules.out_of, graded, notices)
        )
        write_uploads(writer, folder, uploads, state.get("uploads", ()))
        save_state(db, _NAME, "published", {"grades_digest": written, "uploads": list(uploads)})
    made = ["report.html", "grades.csv", *(f"upload/{name}" for name in uploads)]
    weights = sum(group.weight for group in groups)
    shares = ", ".join(f"{group.name} {group.weight / weights:.0%}" for group in groups)
    return [
        *_headline(marks, rules.out_of),
        f"Weights: {shares}.",
        *notices,
        f"In results/{_NAME}/: {', '.join(made)}",
    ]


def _up_to_date(
    course: Course, settings: Settings, rules: TermRules, confined: bool
) -> dict[str, Summary]:
    """Each graded assignment with the latest marks and checks, in the order of the term."""
    if _NAME in course.assignment_names():
        raise CourseError("An assignment named term has results/term/ for itself: rename it.")
    grouped = {name for group in rules.groups for name in group.assignments}
    names = dict.fromkeys([*settings.chapters.assignments, *sorted(grouped)])
    with open_gradebook(course) as db:
        names = {name: None for name in names if load_records(db, name)}
    if not names:
        raise CourseError("Nothing has been graded yet: run `linlab grade` first.")
    options = Options(confined=confined, students=())
    graded = {name: grade(course, name, course.folder("submitted"), options) for name in names}
    # Due dates tell the order of the term better than names do, where every assignment has one.
    dues = {name: _due(summary) for name, summary in graded.items()}
    if all(dues.values()):
        return dict(sorted(graded.items(), key=lambda pair: dues[pair[0]] or datetime.min))
    return graded


def _due(summary: Summary) -> datetime | None:
    return min(filter(None, (result.lateness.due for result in summary.results)), default=None)


def _headline(marks: Sequence[TermMark], out_of: float) -> Iterator[str]:
    counts = Counter(mark.status for mark in marks)
    yield f"{wording.counted(counts['graded'], 'final mark')} out of {wording.number(out_of)}."
    if provisional := counts["provisional"]:
        yield (
            f"{wording.counted(provisional, 'provisional mark')}, given and uploaded as the check "
            "has it: `linlab mark` has proofs that it could not decide."
        )
    reasons: Mapping[str, str] = {
        "needs_marking": "work to mark",
        "unreadable": "unreadable work",
        "pending": "work that is not yet graded or due",
    }
    for status, count in counts.items():
        if status in reasons:
            yield f"{count} left open by {reasons[status]}."
