"""What running one notebook gives."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from linlab_grader.cells import Notebook
from linlab_grader.notes import Note

if TYPE_CHECKING:
    from linlab.checking import Verdict


@dataclass(frozen=True)
class Execution:
    notebook: Notebook  # executed, safe to show; nbgrader's rule gives each test cell's score
    verdicts: dict[str, "Verdict"]  # by exercise id
    faults: dict[str, str]  # exercises that the instructor's own code failed to judge, and why
    student: str | None  # the id typed in the notebook, normalised; None if it has no such cell
    notes: tuple[Note, ...]
