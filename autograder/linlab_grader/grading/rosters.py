"""The roster of a run: the one given, or else the one given last time.

A later run without --roster would otherwise drop the missing students, and leave old grades in the
file to upload.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from linlab_grader.course import CourseError
from linlab_grader.grading.files import Writer
from linlab_grader.lms.matching import Matching, Sender, match
from linlab_grader.lms.roster import read_roster


@dataclass(frozen=True)
class Rosters:
    results: Path  # results/<assignment>/
    given: Path | None
    column: str | None

    @property
    def _kept(self) -> Path:
        return self.results / ".roster"

    def match(self, senders: list[Sender], notices: list[str]) -> Matching | None:
        if self.given:
            return match(read_roster(self.given, self.results.name, self.column), senders)
        if not (self._kept / "choice.json").exists():
            return None
        choice = json.loads((self._kept / "choice.json").read_bytes())
        path, column = self._kept / "file" / choice["name"], self.column or choice["column"]
        try:
            return match(read_roster(path, self.results.name, column), senders)
        except CourseError as error:
            notices.append(f"The roster of an earlier run was not used. {error}")
            return None

    def remember(self, writer: Writer) -> None:
        if self.given:
            writer.write(self._kept / "file" / self.given.name, self.given.read_bytes())
            choice = {"version": 1, "name": self.given.name, "column": self.column}
            writer.write(self._kept / "choice.json", json.dumps(choice))
