"""Writes results/<assignment>/. A feedback page is made again only if it would differ."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from linlab_grader.course import Course, CourseError
from linlab_grader.gradebook.record import Record
from linlab_grader.grading.answers import digest
from linlab_grader.grading.files import Writer
from linlab_grader.grading.pool import spread
from linlab_grader.lms.matching import Matching
from linlab_grader.lms.upload import upload_files
from linlab_grader.results.feedback import feedback_html, page_name
from linlab_grader.results.grades import grades_csv
from linlab_grader.results.model import Outline, StudentResult
from linlab_grader.results.report import report_html

_PAGES_A_TASK = 20


@dataclass(frozen=True)
class Outputs:
    course: Course
    outline: Outline
    writer: Writer

    @property
    def folder(self) -> Path:
        return self.course.results(self.outline.assignment.name)

    def warm_up(self) -> None:
        """Compile the templates, and the parts that all pages share, for workers to inherit."""
        feedback_html(self.outline, StudentResult("", "", "unreadable"), {})
        report_html(self.outline, [], [])

    def write_feedback(self, results: list[StudentResult], records: dict[str, Record]) -> None:
        """Also notes in each record what its page now shows."""
        feedback, stale = self.folder / "feedback", []
        for result in results:
            if record := records.get(result.student):
                told = replace(result, notes=tuple(n for n in result.notes if n.for_student))
                shown = digest([repr(told), record.setup, record.written, self.outline.timezone])
                if record.page != shown or not (feedback / page_name(result.student)).exists():
                    record.page = shown
                    stale.append(told)
        if len(stale) <= _PAGES_A_TASK:
            self._write_pages(stale)
        else:
            tasks = [stale[at : at + _PAGES_A_TASK] for at in range(0, len(stale), _PAGES_A_TASK)]
            list(spread(self._write_pages, tasks, _stopped))
        _remove_all_but(feedback, "*.html", set(map(page_name, records)))

    def write_class_files(
        self,
        results: list[StudentResult],
        records: dict[str, Record],
        matching: Matching | None,
        notices: list[str],
    ) -> list[str]:
        """Returns the names of the files to upload."""
        senders = [record.sender for record in records.values()]
        uploads = upload_files(matching, self.outline, results, senders, self.folder / "feedback")
        for name, content in uploads.items():
            self.writer.write(self.folder / "upload" / name, content)
        self.writer.write(self.folder / "report.html", report_html(self.outline, results, notices))
        self.writer.write(self.folder / "grades.csv", grades_csv(self.outline, results))
        self._retire_old_uploads(list(uploads))
        return list(uploads)

    def _retire_old_uploads(self, names: list[str]) -> None:
        """A file made from another roster has old grades in it, and must not be uploaded."""
        listing = self.folder / ".uploads.json"
        with suppress(OSError, ValueError):
            for name in set(json.loads(listing.read_bytes())) - set(names):
                (self.folder / "upload" / name).unlink(missing_ok=True)
        self.writer.write(listing, json.dumps(names))

    def _write_pages(self, results: list[StudentResult]) -> None:
        assignment = self.outline.assignment
        for result in results:
            folder = self.course.autograded(result.student, assignment.name)
            paths = {} if result.absent else {n: folder / f"{n}.ipynb" for n in assignment.sources}
            notebooks = {n: json.loads(p.read_bytes()) for n, p in paths.items() if p.exists()}
            page = feedback_html(self.outline, result, notebooks)
            self.writer.write(self.folder / "feedback" / page_name(result.student), page)


def _stopped(results: list[StudentResult]) -> None:
    raise CourseError("The process that writes feedback pages was killed, perhaps for its memory.")


def _remove_all_but(folder: Path, pattern: str, kept: Collection[str]) -> None:
    for path in folder.glob(pattern):
        if path.name not in kept:
            path.unlink()
