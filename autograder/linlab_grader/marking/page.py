"""A marker's page: one file, with all that it shows and no student's name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from linlab.checking import Verdict
from linlab.checking.compare import unlabelled
from linlab.mathml import typeset
from linlab_grader import cells
from linlab_grader.assignment import Item
from linlab_grader.cells import Notebook
from linlab_grader.gradebook.record import Record
from linlab_grader.grading.stored_files import autograded_paths, read_autograded
from linlab_grader.marking.answers import Answer, current_mark
from linlab_grader.marking.marks import QuestionMarks, follows
from linlab_grader.marking.marks_file import FORMAT
from linlab_grader.marking.names import anonymous, anonymous_html
from linlab_grader.results.cell_html import cell_html, prose
from linlab_grader.results.model import Outline
from linlab_grader.results.pages import script_of, template
from linlab_grader.results.questions import layout_of
from linlab_grader.results.work import work_html

_TEMPLATES = Path(__file__).with_name("templates")


def marking_page(
    outline: Outline,
    marker: str,
    storage: str,
    answers: Sequence[Answer],
    records: Mapping[str, Record],
    names: Mapping[str, str],
    merged: Mapping[str, QuestionMarks],
) -> str:
    """`storage` names the marker's work in the browser, where a newer page finds it again.

    `records` and `names` are by student, and `merged` is by item.
    """
    layout = layout_of(outline)
    by_student: dict[str, list[Answer]] = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.submission):
        by_student[answer.student].append(answer)
    shown: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for student, own in by_student.items():
        record, paths = records[student], autograded_paths(outline.assignment, student)
        ids = [student, record.submitter.name, record.result.typed_id or ""]
        known_as = ids, [names.get(student, "")]
        notebooks = {
            name: anonymous(read_autograded(path), *known_as) for name, path in paths.items()
        }
        given, work = work_html(layout, notebooks, only={answer.item.id for answer in own})
        for answer in own:
            id = answer.item.id
            html = "".join(work[id]) or '<p class="muted">Nothing is written under this task.</p>'
            if answer.is_referred:
                html = _typeset_proof(answer.item, notebooks[answer.item.notebook]) + html
            figures = [] if answer.is_referred else _figures(outline, answer.item, record)
            shown[id].append(
                {"key": answer.key, "html": html, "given": "".join(given[id]), "figures": figures}
                | (_suggestion(answer.item, record, *known_as) if answer.is_referred else {})
            )
    questions = [
        {
            "id": (id := question.item.id),
            "title": question.title,
            "statement": question.statement + question.facts,
            "guide": _guide(outline, question.item),
            "answers": shown[id],
            "merged": asdict(_as_it_stands(merged[id], [a for a in answers if a.item.id == id])),
        }
        for question in layout.questions
        if question.item.id in shown
    ]
    data = {
        "format": FORMAT,
        "assignment": outline.assignment.name,
        "marker": marker,
        "storage": storage,
        "questions": questions,
        "statements": {question.item.id: question.statement for question in layout.questions},
    }
    script = script_of(_TEMPLATES / "marks.js", _TEMPLATES / "marking.js")
    return template("marking.html", _TEMPLATES).render(data=data, **script)


def _typeset_proof(item: Item, notebook: Notebook) -> str:
    """One in LaTeX, as it would be printed. Markdown would garble one in plain text."""
    own = (cell["source"] for cell in notebook["cells"] if cells.grade_id(cell) in item.answers)
    text = "".join(next(own, "").split('"""')[1:2])
    return str(prose({"cell_type": "markdown", "source": text})) if "$" in text else ""


def _suggestion(item: Item, record: Record, ids: list[str], names: list[str]) -> dict[str, Any]:
    """The score of a check that could not decide, and its verdict, which may quote the student."""
    verdict = Verdict.from_json(record.result.verdicts[item.id])
    html = typeset(f"<p>{verdict.referral}</p>{verdict.detail}")
    return {
        "suggested": round(verdict.credit * item.points, 4),
        "verdict": anonymous_html(html, ids, names),
    }


def _as_it_stands(merged: QuestionMarks, answers: list[Answer]) -> QuestionMarks:
    marks = {answer.key: current_mark(answer, merged) for answer in answers}
    disputes = {
        key: tuple(rival for rival in rivals if not follows(marks[key], rival))
        for key, rivals in merged.disputes.items()
        if key in marks
    }
    marks = {key: mark for key, mark in marks.items() if mark.versions}
    return replace(merged, marks=marks, disputes=disputes)


def _guide(outline: Outline, item: Item) -> str:
    """The instructor's own cells: an essay's guide, a task's mark scheme or the model answer."""
    wanted = item.answers or (item.cell,)
    source = outline.assignment.sources[item.notebook]
    own = [cell for cell in source["cells"] if cells.grade_id(cell) in wanted]
    if not item.manual:
        held = '<p class="muted">Its check could not judge these answers. The model answer:</p>'
        return held + "".join(cell_html(cell | {"outputs": []}) for cell in own)
    return "".join(
        prose(cell) if cell["cell_type"] == "markdown" else cell_html(cell | {"outputs": []})
        for cell in own
    )


def _figures(outline: Outline, item: Item, record: Record) -> list[tuple[str, str, bool]]:
    """Id, right value and whether the student missed it, the nearest exercise above first."""
    place, result = outline.items.index(item), record.result
    ordered = [*outline.items[place::-1], *outline.items[place + 1 :]]
    return [
        (each.id, _figure(result.figures[each.id]), verdict.get("credit", 1) < 1)
        for each in ordered
        if each.id in result.figures
        for verdict in [result.verdicts.get(each.id, {})]
    ]


def _figure(value: Any) -> str:
    if isinstance(value, dict) and "keys" in value:
        pairs = zip(value["keys"], value["values"], strict=True)
        return ", ".join(f"{key} {_figure(part)}" for key, part in pairs)
    if isinstance(parts := unlabelled(value), list):
        return ", ".join(f"({_figure(p)})" if isinstance(p, list) else _figure(p) for p in parts)
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return str(value)
