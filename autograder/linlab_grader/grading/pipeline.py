"""The steps of a run, in their one direction: identify, plan, run, store, write the outputs."""

import sqlite3
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from linlab import checking
from linlab_grader.assignment import Assignment
from linlab_grader.course import CourseError
from linlab_grader.digests import digest_of_dates
from linlab_grader.gradebook import Gradebook, transaction
from linlab_grader.gradebook.record import Record, delete_record, load_records, save_record
from linlab_grader.gradebook.sheets import save_sheets
from linlab_grader.gradebook.state import load_state, save_state
from linlab_grader.graders import Grader, describe
from linlab_grader.grading import identities
from linlab_grader.grading.options import Options
from linlab_grader.grading.outputs import write_outputs
from linlab_grader.grading.plan import Job, Plan, Planner, config_digest, refuse_other_work
from linlab_grader.grading.publish import Publisher
from linlab_grader.grading.rosters import find_roster
from linlab_grader.grading.submission import Outcome, SubmissionGrader, unreadable
from linlab_grader.grading.summary import Summary
from linlab_grader.grading.uploads import state_of_upload
from linlab_grader.intake.layouts import Intake, Submission
from linlab_grader.model_answers import try_solutions
from linlab_grader.notes import Note, first_few
from linlab_grader.parallel import parallel_map
from linlab_grader.results.model import Outline
from linlab_grader.settings import Settings
from linlab_grader.writing import Writer

_SECONDS_BETWEEN_COMMITS = 0.5

tqdm.monitor_interval = 0  # its thread would be running when the workers are forked


@dataclass(frozen=True)
class Pipeline:
    assignment: Assignment
    settings: Settings
    sandbox: Grader
    db: sqlite3.Connection
    writer: Writer

    def run(self, input: Path, options: Options) -> Summary:
        assignment, db, settings = self.assignment, self.db, self.settings
        course, name = assignment.course, assignment.name
        publisher = Publisher(Outline(assignment, settings.deadlines.timezone), self.writer)
        book = Gradebook(db, assignment)
        self._recall_old_upload(publisher.folder)
        identities.identify_earlier_work(course, db)

        submissions, ignored = self._find(input, options.students)
        roster = find_roster(db, name, options.roster, options.column)
        submissions = identities.identify(course, db, name, submissions, roster)

        data = digest_of_dates(settings.sandbox.readable)
        rules = (describe(self.sandbox), settings.intake, data)
        config, records = config_digest(assignment, *rules), load_records(db, name)
        whole = options.students is None
        plan = Planner(assignment, settings.intake, config, records, input, whole).plan(submissions)

        if plan.jobs:
            # The sandbox is still warming, so this costs no time, and no worker repeats it.
            publisher.warm_up()
            _warm_checks(assignment)
            self.sandbox.verify()
            if all(record.result.config_digest != config for record in records.values()):
                doubts = try_solutions(self.sandbox, assignment)
                save_state(db, name, "solutions", {"notices": doubts})
        with closing(self._run(plan.jobs, config)) as outcomes:
            self._store(book, plan, records, outcomes)

        notices = [*book.structure.notices, *assignment.unreleased_data(), *plan.notices, *ignored]
        notices += load_state(db, name, "solutions").get("notices", ())
        executed = [job.record.student for job in plan.jobs]
        return write_outputs(db, settings, book, publisher, roster, config, executed, notices)

    def _recall_old_upload(self, results: Path) -> None:
        name = self.assignment.name
        if not load_state(self.db, name, "uploads"):
            state = state_of_upload(find_roster(self.db, name), results / "upload")
            save_state(self.db, name, "uploads", state)

    def _find(
        self, input: Path, students: Sequence[str] | None
    ) -> tuple[list[Submission], list[str]]:
        """The submissions, and a notice of any files that are nobody's."""
        assignment, limits = self.assignment, self.settings.intake
        records = load_records(self.db, assignment.name)
        copies = {student for student, record in records.items() if record.files.copied}
        intake = Intake(assignment.course, assignment, limits, records, copies)
        if students is not None:
            return [intake.collected(student) for student in students], []
        submissions, ignored = intake.find(input)
        if not submissions:
            raise CourseError(f"{input} holds no submission for {assignment.name}.")
        refuse_other_work(submissions, assignment, limits)
        names = first_few(ignored)
        return submissions, [f"Left aside, as no student's work: {names}."] if ignored else []

    def _run(self, jobs: list[Job], config: str) -> Generator[Outcome, None, None]:
        limits = self.settings.intake
        grader = SubmissionGrader(self.assignment, limits, config, self.sandbox, self.writer)
        with (
            closing(parallel_map(grader, jobs, _fatal)) as outcomes,
            tqdm(total=len(jobs), desc="Grading", unit="", leave=False, disable=None) as bar,
        ):
            for outcome in outcomes:
                bar.update()
                yield outcome

    def _store(
        self, book: Gradebook, plan: Plan, before: dict[str, Record], outcomes: Iterator[Outcome]
    ) -> None:
        """Commit the outcomes as they come, so that a stopped run keeps what it has graded."""
        name = self.assignment.name
        waiting = [Outcome(record) for record in plan.current if record != before[record.student]]

        def commit() -> None:
            batch, waiting[:] = waiting[:], []
            with transaction(self.db):
                for outcome in batch:
                    save_record(self.db, name, outcome.record)
                    save_sheets(self.db, name, outcome.sheets)
                    if outcome.scores:
                        book.save_scores(outcome.record.student, outcome.scores)

        for student in plan.gone:
            delete_record(self.db, name, student)
        committed = time.monotonic()
        try:
            for outcome in outcomes:
                waiting.append(outcome)
                if time.monotonic() > committed + _SECONDS_BETWEEN_COMMITS:
                    commit()
                    committed = time.monotonic()
        finally:
            commit()


def _warm_checks(assignment: Assignment) -> None:
    for exercise in assignment.checks.exercises.values() if assignment.checks else ():
        if exercise.kind in ("prove", "implement"):
            with suppress(Exception):  # the judge reports a faulty definition, student by student
                exercise.judge(checking.Namespace({exercise.id: "0 = 0"}), checking.Data({}), "")


def _fatal(job: Job) -> Outcome:
    text = "The process grading this submission died twice, perhaps for lack of memory."
    return unreadable(job, [Note(text, attention=True)])
