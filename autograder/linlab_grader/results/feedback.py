"""A student's feedback page. Of the instructor's notebook it shows only what they were given."""

from collections.abc import Mapping

from markupsafe import Markup

from linlab.checking import Status, Verdict
from linlab.mathml import typeset
from linlab_grader.cells import Notebook
from linlab_grader.results import wording
from linlab_grader.results.cell_html import markdown_html
from linlab_grader.results.model import Mark, Outline, StudentResult
from linlab_grader.results.pages import outcome, template
from linlab_grader.results.questions import Question, layout_of
from linlab_grader.results.work import work_html

_WRONG = (Status.WRONG, Status.KNOWN_MISTAKE)


def page_name(student: str) -> str:
    return f"{student}.html"


def feedback_html(
    outline: Outline, result: StudentResult, notebooks: Mapping[str, Notebook]
) -> str:
    """The page for `result`, given the executed notebooks by name."""
    layout = layout_of(outline)
    given, work = work_html(layout, notebooks)
    notes: dict[str | None, list[str]] = {}
    ids = set() if result.absent else {item.id for item in outline.items}
    for note in result.notes:
        if note.for_student:
            notes.setdefault(note.exercise if note.exercise in ids else None, []).append(note.text)
    sections = [
        {
            "question": question,
            "given": given[question.item.id],
            "work": work[question.item.id],
            "notes": notes.get(question.item.id, []),
            **_judgement(question, result.marks[question.item.id]),
        }
        for question in layout.questions
        if not result.absent and question.item.id in result.marks
    ]
    return template("feedback.html").render(
        outline=outline,
        result=result,
        sections=sections,
        notes=notes.get(None, []),
        late=wording.lateness(result.lateness, outline.timezone),
        waiting=sum(item.points for item in outline.items if result.score_of(item.id) is None),
        provisional=[id for id, mark in result.marks.items() if mark.is_provisional],
        other_work=work[None],
    )


def _judgement(question: Question, mark: Mark) -> dict[str, object]:
    item, verdict = question.item, mark.verdict
    overridden = mark.by_hand and not item.manual
    # A check that a person has overruled is not heard: it would contradict the score.
    is_overruled = verdict and abs((mark.score or 0) - verdict.credit * item.points) > 1e-3
    if verdict and overridden and is_overruled and not verdict.referral:
        verdict = None
    return {
        "score": mark.score,
        "outcome": outcome(None if mark.is_waiting else mark.score, item.points),
        "overridden": overridden,
        "verdict": _verdict(verdict, question.is_proof, mark.by_hand) if verdict else "",
        "comment": Markup(markdown_html(mark.comment) if mark.comment.strip() else ""),
    }


def _verdict(verdict: Verdict, is_proof: bool, by_hand: bool) -> Markup:
    if verdict.status is Status.NOT_ATTEMPTED:  # its message asks the student to run a cell
        return Markup("<strong>No answer was found.</strong>")
    message = verdict.message
    if is_proof and verdict.detail:  # which explains itself, but runs off a narrow screen
        message = f'<span class="narrow">{message}</span>'
    title = "Not right" if verdict.status in _WRONG else verdict.status.label.capitalize()
    if verdict.referral and by_hand:
        title, message = "A person has read this proof", verdict.referral
    elif verdict.referral:
        title = "This score is provisional"
        message = f"{verdict.referral} A person will read your proof, and may change the score."
    return Markup(typeset(f"<strong>{title}.</strong> {message}<div>{verdict.detail}</div>"))
