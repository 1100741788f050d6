"""What a run tells the instructor as it ends."""

import os
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from linlab_grader.results.model import Copying, Outline, Status, StudentResult, in_order
from linlab_grader.results.wording import counted

_WORDS: dict[Status, str] = {
    "graded": "graded",
    "needs_marking": "to be marked by hand",
    "unreadable": "unreadable",
    "missing": "missing",
}
_MOST_NAMED = 5


@dataclass(frozen=True)
class Summary:
    outline: Outline
    results: list[StudentResult]
    executed: list[str]  # the students whose files this run had to grade
    notices: list[str]
    folder: Path
    uploads: list[str]
    copying: Copying

    @property
    def exit_status(self) -> int:
        return int(any(result.status == "unreadable" for result in self.results))

    def __str__(self) -> str:
        counts = Counter(result.status for result in self.results)
        states = ", ".join(f"{counts[key]} {word}" for key, word in _WORDS.items() if counts[key])
        lines = [f"{self.outline.assignment.name}: {states}."]
        if scores := [result.score for result in self.results if result.score is not None]:
            so_far = " so far" if counts["needs_marking"] else ""
            median, most = round(statistics.median(scores), 2), self.outline.max_score
            lines[0] += f" Median{so_far} {median:g} of {most:g}."
        if (unchanged := len(scores) + counts["unreadable"] - len(self.executed)) > 0:
            lines.append(f"{len(self.executed)} new or changed, {unchanged} as before.")
        flagged = [
            f"  {result.student}: {note.text}"
            for result in sorted(in_order(self.results), key=lambda r: r.status != "unreadable")
            for note in [note for note in result.notes if note.attention][:1]
        ]
        if flagged:
            more = len(flagged) - _MOST_NAMED
            lines += ["For your attention:", *flagged[:_MOST_NAMED]]
            if more > 0:
                lines.append(f"  and {more} more in the report.")
        if copies := self.copying.copies:
            pairs = counted(len(copies), "pair")
            lines.append(f"Possible copying, {pairs}: see the report and similarity.csv.")
        lines += self.notices
        marks = (mark for result in self.results for mark in result.marks.values())
        if referred := sum(mark.is_provisional for mark in marks):
            lines.append(
                f"The check could not decide {counted(referred, 'proof')}. Its mark counts until "
                "a person gives one."
            )
        if counts["needs_marking"]:
            command = f"linlab mark {self.outline.assignment.name}"
            lines.append(f"Mark by hand with `{command}`, or in formgrader and then grade again.")
        folder = os.path.relpath(self.folder) if self.folder.is_relative_to(Path.cwd()) else None
        files = ["report.html", "grades.csv", "feedback/", *(f"upload/{n}" for n in self.uploads)]
        lines.append(f"In {folder or self.folder}/: {', '.join(files)}")
        # A file's name could otherwise carry commands to the terminal.
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
