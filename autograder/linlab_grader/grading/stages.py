"""The stages of a run: intake, planning, grading, and the outputs."""

import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from linlab.checking import Data, Namespace
from linlab_grader.assignment import Assignment
from linlab_grader.course import Course, CourseError
from linlab_grader.gradebook import Gradebook
from linlab_grader.grading import collected
from linlab_grader.grading.files import Writer, exclusive
from linlab_grader.grading.outputs import Outputs
from linlab_grader.grading.plan import Job, Plan, refuse_other_work, setup_digest
from linlab_grader.grading.pool import spread
from linlab_grader.grading.rosters import Rosters
from linlab_grader.grading.standing import Standing
from linlab_grader.grading.summary import Summary
from linlab_grader.grading.work import Grader, Outcome, unreadable
from linlab_grader.intake.entries import close_archives
from linlab_grader.intake.layouts import Intake
from linlab_grader.lms.deadlines import Deadlines
from linlab_grader.notes import Note
from linlab_grader.results.model import Outline
from linlab_grader.sandbox import Sandbox
from linlab_grader.settings import Settings

_SECONDS_BETWEEN_COMMITS = 0.5
_MOST_NAMED = 5

tqdm.monitor_interval = 0  # its thread would be running when the workers are forked


@dataclass(frozen=True)
class Stages:
    course: Course
    assignment: Assignment
    settings: Settings
    sandbox: Sandbox

    def run(self, input: Path, roster: Path | None, column: str | None) -> Summary:
        course, assignment = self.course, self.assignment
        assignment.verify_points()
        deadlines = Deadlines.load(course.root, assignment.name)
        rosters = Rosters(course.results(assignment.name), roster, column)
        with ExitStack() as stack:
            stack.callback(close_archives)
            writer = stack.enter_context(exclusive(course))
            book = stack.enter_context(Gradebook.open(course, assignment))
            plan = self._plan(book, input)
            records, notices = plan.records, book.structure.notices + plan.notices
            for student in plan.gone:
                del records[student]
            everyone = records | {job.record.sender.student: job.record for job in plan.jobs}
            senders = [record.sender for record in everyone.values()]
            matching = rosters.match(senders, notices)
            notices += deadlines.check_names(senders)

            outputs = Outputs(course, Outline(assignment, deadlines.timezone), writer)
            if plan.jobs:
                # The sandbox is still warming, so this costs no time, and no worker repeats it.
                outputs.warm_up()
                _warm_proofs(assignment)
                self._grade(book, plan, writer)
            rosters.remember(writer)
            results = Standing(assignment, records, matching, deadlines, plan.setup).settle(book)
            outputs.write_feedback(results, records)
            for result in results:
                if not result.absent:
                    folder = course.submitted(result.student, assignment.name)
                    collected.stamp(writer, folder, result.lateness.submitted)
            with book.transaction():
                for record in records.values():
                    book.keep(record)
                for student in plan.gone:
                    book.forget(student)
            uploads = outputs.write_class_files(results, records, matching, notices)
        executed = [job.record.sender.student for job in plan.jobs]
        return Summary(outputs.outline, results, executed, notices, outputs.folder, uploads)

    def _plan(self, book: Gradebook, input: Path) -> Plan:
        limits, records = self.settings.intake, book.records()
        submissions, ignored = Intake(self.course, self.assignment, limits, records).find(input)
        if not submissions:
            raise CourseError(f"{input} holds no submission for {self.assignment.name}.")
        refuse_other_work(submissions, self.assignment, limits)
        setup = setup_digest(self.assignment, self.settings, self.sandbox.confined)
        plan = Plan(self.course, self.assignment, limits, setup, records)
        plan.make(submissions, str(input))
        if ignored:
            more = len(ignored) - _MOST_NAMED
            names = ", ".join(ignored[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
            plan.notices.append(f"Left aside, as no student's work: {names}.")
        return plan

    def _grade(self, book: Gradebook, plan: Plan, writer: Writer) -> None:
        self.sandbox.verify()
        grader = Grader(self.course, self.assignment, plan.limits, plan.setup, self.sandbox, writer)
        done: list[Outcome] = []
        committed = time.monotonic()
        with (
            closing(spread(grader, plan.jobs, _fatal)) as outcomes,
            tqdm(total=len(plan.jobs), desc="Grading", unit="", leave=False, disable=None) as bar,
        ):
            try:
                for outcome in outcomes:
                    plan.records[outcome.record.sender.student] = outcome.record
                    done.append(outcome)
                    bar.update()
                    if time.monotonic() > committed + _SECONDS_BETWEEN_COMMITS:
                        _commit(book, done)
                        committed = time.monotonic()
            finally:
                _commit(book, done)


def _warm_proofs(assignment: Assignment) -> None:
    for exercise in assignment.checks.exercises.values() if assignment.checks else ():
        if exercise.kind == "prove":
            with suppress(Exception):  # the judge reports a faulty definition, student by student
                exercise.judge(Namespace({exercise.id: "0 = 0"}), Data({}), "")


def _commit(book: Gradebook, outcomes: list[Outcome]) -> None:
    batch, outcomes[:] = outcomes[:], []
    with book.transaction():
        for outcome in batch:
            book.keep(outcome.record)
            if outcome.scores:
                book.score(outcome.record, outcome.scores, outcome.resubmitted)


def _fatal(job: Job) -> Outcome:
    text = "The process grading this submission died twice, perhaps for lack of memory."
    return unreadable(job, [Note(text, attention=True)])
