"""report.html: the class at a glance, with what needs the instructor first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from urllib.parse import quote

from markupsafe import Markup

from linlab_grader.results import wording
from linlab_grader.results.copying import side_by_side
from linlab_grader.results.feedback import page_name
from linlab_grader.results.model import Copying, Mark, Outline, StudentResult, in_order
from linlab_grader.results.pages import TEMPLATES, outcome, script_of, template
from linlab_grader.results.questions import layout_of
from linlab_grader.results.summary import distribution, hardest_first, summarise


def report_html(
    outline: Outline,
    results: Iterable[StudentResult],
    notices: Sequence[str] = (),
    copying: Copying | None = None,
) -> str:
    """`notices` are sentences about the run as a whole."""
    everyone = in_order(results)
    scores = [score for result in everyone if (score := result.score) is not None]
    summaries = [summarise(item, everyone) for item in outline.items]
    rows = {result.student: _row(outline, result) for result in everyone}
    titles = {question.item.id: question.title for question in layout_of(outline).questions}
    return template("report.html").render(
        outline=outline,
        rows=list(rows.values()),
        by_student=rows,
        copying=copying,
        side_by_side=side_by_side,
        titles=titles,
        statuses=Counter(result.status for result in everyone),
        notices=[*notices, *_untimed(everyone)],
        distribution=distribution(scores, outline.max_score),
        summaries=hardest_first(summaries),
        **script_of(TEMPLATES / "table.js"),
    )


def _untimed(results: list[StudentResult]) -> list[str]:
    count = sum(not r.absent and bool(r.lateness.due) and not r.lateness.submitted for r in results)
    notice = (
        f"There is a due date, but no time is known for {wording.counted(count, 'submission')}, so "
        "no late penalty applies there. Times come from timestamp.txt, or from a Moodle worksheet "
        "given with --roster once linlab.toml names the time zone."
    )
    return [notice] if count else []


def _row(outline: Outline, result: StudentResult) -> dict[str, object]:
    late = result.lateness
    return {
        "name": result.name,
        "student": result.student,
        "status": result.status,
        "score": result.score,
        "link": ""
        if result.absent == "missing"
        else f"feedback/{quote(page_name(result.student))}",
        "notes": " ".join(note.text for note in result.notes),
        "urgent": " ".join(note.text for note in result.notes if note.attention),
        "late": wording.lateness(late, outline.timezone),
        "late_seconds": late.seconds or int(bool(late.flag)),
        "late_by": wording.duration(late.seconds) if late.seconds else "late" if late.flag else "",
        "cells": Markup(
            "".join(
                "<td></td>" if result.absent else _mark_cell(result.marks.get(item.id), item.points)
                for item in outline.items
            )
        ),
    }


def _mark_cell(mark: Mark | None, points: float) -> str:
    return _score_cell(mark.score if mark else None, points, bool(mark and mark.is_provisional))


@cache
def _score_cell(score: float | None, points: float, is_provisional: bool) -> str:
    text = "…" if score is None else wording.number(score)
    return f'<td class="{outcome(None if is_provisional else score, points)}">{text}</td>'
