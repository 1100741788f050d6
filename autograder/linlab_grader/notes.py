"""What the grader has to say about a submission. An honest submission has no notes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """A repair, a limit reached or a refused action, as one sentence of plain text (not HTML)."""

    text: str
    exercise: str | None = None  # the exercise it concerns, if there is one
    for_student: bool = True  # the instructor reads every note; the student reads these
    attention: bool = False  # the instructor should look or decide
