"""Grades one submission, in a worker. It writes that student's folders, but not the gradebook."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from linlab.checking.login import LOGIN_FILE
from linlab_grader import cells
from linlab_grader.assignment import Assignment
from linlab_grader.cells import Notebook
from linlab_grader.course import CourseError
from linlab_grader.digests import digest
from linlab_grader.editions import edition_named_in
from linlab_grader.gradebook.book import Scores
from linlab_grader.gradebook.record import Files, Record, Result
from linlab_grader.gradebook.sheets import StoredSheet
from linlab_grader.graders import Grader, grade_with, in_turn
from linlab_grader.grading import stored_files
from linlab_grader.grading.answers import answer_digests
from linlab_grader.grading.copying import sheet_to_store
from linlab_grader.grading.plan import Job
from linlab_grader.intake.contents import Contents
from linlab_grader.intake.layouts import folder_entries
from linlab_grader.intake.reading import Unreadable, read_notebook
from linlab_grader.intake.selection import Selection, select
from linlab_grader.judge.markdown import disarm
from linlab_grader.limits import IntakeLimits
from linlab_grader.notebook_grading import NotebookResult
from linlab_grader.notes import Note
from linlab_grader.similarity.sheets import SheetReader
from linlab_grader.writing import Writer

_EXCHANGE_RECEIPT = "submission_secret.txt"  # which `nbgrader submit` adds


@dataclass(frozen=True)
class Outcome:
    record: Record
    scores: Scores | None = None  # None if nothing could be read
    sheets: Mapping[str, StoredSheet] = field(default_factory=dict)  # for the search for copying


@dataclass(frozen=True)
class SubmissionGrader:
    assignment: Assignment
    limits: IntakeLimits
    config_digest: str
    sandbox: Grader
    writer: Writer

    @cached_property
    def _reader(self) -> SheetReader:
        return SheetReader(self.assignment)

    def __call__(self, job: Job) -> Outcome:
        try:
            return self._grade(job)
        except (CourseError, OSError):
            raise  # the sandbox or the disk, which would fail the next student too
        except Exception as error:
            text = f"linlab itself failed on this submission ({error!r:.200}): please report that."
            return unreadable(job, [Note(text, attention=True)])

    def _grade(self, job: Job) -> Outcome:
        assignment, old = self.assignment, job.record
        contents = Contents(job.entries, self.limits)
        selection = select(contents, assignment, self.limits)
        if not selection.notebooks:
            return unreadable(job, selection.notes)
        if job.in_place and old.files.copied and job.digest in old.files.digests:
            selection.notes[:0] = old.files.notes
            selection.damaged += old.files.damaged
        beside = {p: content for p, content in selection.files.items() if not p.endswith(".ipynb")}
        runs = in_turn(assignment, beside, partial(self._run, selection, old.student))
        notes = (*selection.notes, *_notes(runs))
        answers = {
            cell: answer
            for name, run in runs.items()
            for cell, answer in answer_digests(assignment, name, run.notebook).items()
        }
        cells_digest = _cells_digest(selection.notebooks)
        changed = cells_digest != old.result.cells_digest
        scores = Scores(
            auto={f"{n}/{cell}": s for n, run in runs.items() for cell, s in run.scores.items()},
            unanswered=_unanswered(runs),
            answers=answers,
            resubmitted=changed and bool(old.result.cells_digest),
            graded_before=old.result.answers,
            shown_before=self._shown_answers(old) if changed else {},
            referred=_referred(assignment, runs),
        )

        files = self._store(job, selection)
        executed = {name: run.notebook for name, run in runs.items()}
        stored_files.write_autograded(
            self.writer, assignment, old.student, executed, selection.files, notes
        )
        result = Result(
            self.config_digest,
            cells_digest,
            stored_files.autograded_digest(assignment, old.student),
            answers,
            {id: v.to_json() for run in runs.values() for id, v in run.verdicts.items()},
            next((run.student_id for run in runs.values() if run.student_id), None),
            notes,
            {id: figure for run in runs.values() for id, figure in run.figures.items()},
        )
        record = Record(old.submitter, files, result)
        return Outcome(record, scores, sheet_to_store(self._reader, record, executed))

    def _run(
        self, selection: Selection, student: str, name: str, beside: Mapping[str, bytes]
    ) -> NotebookResult:
        """Grade a notebook with the login, if any, that stood in for an id left blank."""
        if name not in selection.notebooks:
            return _not_found(self.assignment, name, damaged=bool(selection.damaged))
        notebook = selection.notebooks[name]

        def run_as(login: str) -> NotebookResult:
            named = {LOGIN_FILE: login.encode()} if login and self.assignment.has_checks else {}
            return self._run_on_its_edition(name, notebook, {**beside, **named})

        run = run_as(notebook["login"])
        if run.student_id != "" or _EXCHANGE_RECEIPT not in selection.files:
            return run
        # It came from a hub with its outputs cleared, or was done before a login was an id.
        # The Littlest JupyterHub puts "jupyter-" before the login to name the account.
        return max(run_as(student.removeprefix("jupyter-")), run, key=_total)

    def _run_on_its_edition(
        self, name: str, notebook: Notebook, beside: Mapping[str, bytes]
    ) -> NotebookResult:
        """Grade a notebook on the edition of the data that its student was handed."""
        editions = dict(self.assignment.editions)
        named = editions.pop(edition_named_in(notebook), None)
        likeliest = named or editions.pop(next(iter(editions)))
        best = grade_with(self.sandbox, likeliest, name, notebook, beside)
        # A notebook may have lost the name of its edition, or been run beside another's files.
        if best.disputed or not named:
            for edition in editions.values():
                run = grade_with(self.sandbox, edition, name, notebook, beside)
                best = max(best, run, key=_total)
        return best

    def _shown_answers(self, old: Record) -> dict[str, str]:
        """The answers that formgrader has been showing, which stock nbgrader may have put there."""
        answers = dict(old.result.answers)
        on_disk = stored_files.autograded_digest(self.assignment, old.student)
        if on_disk == old.result.autograded_digest:
            return answers
        for name, path in stored_files.autograded_paths(self.assignment, old.student).items():
            try:
                notebook = read_notebook(path.read_bytes(), self.limits)
            except Unreadable:
                continue
            for cell in notebook["cells"]:
                if cell["cell_type"] != "code":
                    cell["source"] = disarm(cell["source"], cell.get("attachments", ()))
            answers |= answer_digests(self.assignment, name, notebook)
        return answers

    def _store(self, job: Job, selection: Selection) -> Files:
        """Copy the files to submitted/ if they are not there, and describe them."""
        old = job.record.files
        folder = self.assignment.course.submitted(job.record.student, self.assignment.name)
        if not job.in_place:
            stored_files.write_submitted(self.writer, folder, selection.files)
        stored = Contents(folder_entries(folder), self.limits).digest()
        if job.digest in old.digests:
            digests, earlier = old.digests, old.earlier
        else:
            digests, earlier = (job.digest,), (*old.earlier, *old.digests[:1])
        return Files(
            job.origin,
            tuple(dict.fromkeys([*digests, stored])),
            earlier,
            job.stamp,
            copied=old.copied or not job.in_place,
            notes=tuple(dict.fromkeys(selection.notes)),
            damaged=tuple(dict.fromkeys(selection.damaged)),
            position=old.position,
            positions=old.positions,
        )


def unreadable(job: Job, why: list[Note]) -> Outcome:
    """Any earlier grade stays in the gradebook, untouched."""
    files = job.record.files
    # So that this copy, met again in the class's download, does not undo a later one.
    files = replace(files, earlier=tuple(dict.fromkeys([*files.earlier, job.digest])))
    if not job.record.result.answers:
        files = replace(files, origin=job.origin)
    if job.in_place:  # whatever is put there next is new, even the earlier files
        files = replace(files, digests=(), earlier=(*files.earlier, *files.digests[:1]))
    return Outcome(replace(job.record, files=files, unreadable=tuple(why)))


def _total(run: NotebookResult) -> float:
    return sum(filter(None, run.scores.values()))


def _not_found(assignment: Assignment, name: str, damaged: bool) -> NotebookResult:
    """One notebook of several. If a damaged file may be this one, a person must decide."""
    items = [item for item in assignment.items if item.notebook == name]
    fate = "is left for marking by hand" if damaged else "scores 0"
    notes = (Note(f"It was not found, and {fate}.", attention=True),) if items else ()
    scores = {item.cell: None if damaged else 0.0 for item in items}
    return NotebookResult(assignment.masters[name], scores, {}, None, notes)


def _notes(runs: Mapping[str, NotebookResult]) -> list[Note]:
    return [
        replace(note, text=f"{name}.ipynb: {note.text}") if len(runs) > 1 else note
        for name, run in runs.items()
        for note in run.notes
    ]


def _referred(assignment: Assignment, runs: Mapping[str, NotebookResult]) -> frozenset[str]:
    return frozenset(
        f"{item.notebook}/{item.cell}"
        for item in assignment.items
        if (verdict := runs[item.notebook].verdicts.get(item.id)) and verdict.referral
    )


def _unanswered(runs: Mapping[str, NotebookResult]) -> frozenset[str]:
    return frozenset(
        f"{name}/{cells.grade_id(cell)}"
        for name, run in runs.items()
        for cell in filter(cells.is_answer, run.notebook["cells"])
        if cells.is_untouched(cell)
    )


def _cells_digest(notebooks: Mapping[str, Notebook]) -> str:
    return digest(
        {
            name: [[cell["source"], cell.get("attachments")] for cell in notebook["cells"]]
            for name, notebook in sorted(notebooks.items())
        }
    )
