"""The roster filled in, for the site to take back. It never replaces a grade that a person typed.

A grade on the roster is linlab's own if an earlier upload offered it, so those are remembered.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from linlab_grader.course import CourseError
from linlab_grader.digests import digest_of_bytes
from linlab_grader.grading.rosters import RosterFile
from linlab_grader.lms.matching import Matching
from linlab_grader.lms.rows import Filling, RosterRow
from linlab_grader.notes import Note
from linlab_grader.results import wording
from linlab_grader.results.model import Outline, StudentResult

_ROUNDING = 0.011  # the sites keep two decimals


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    results: list[StudentResult]  # with a note on each grade that was kept
    advice: str
    state: dict[str, Any]  # for the next run


def upload_name(file: RosterFile) -> str:
    return Path(file.name).with_suffix(".csv").name


def prepare_upload(
    file: RosterFile,
    matching: Matching,
    outline: Outline,
    results: Sequence[StudentResult],
    state: Mapping[str, Any],
) -> Upload:
    """`state` is that of the last upload, or empty."""
    site, fillings, noted = matching.roster.lms, {}, []
    offered = {id: list(grades) for id, grades in state.get("offered", {}).items()}
    for result in results:
        notes = []
        for row in matching.rows.get(result.student, ()):
            grade, earlier = _scaled(result, outline, row, site), offered.setdefault(row.lms_id, [])
            if _was_typed(row, [*earlier, grade]):
                notes += _kept(site, row, grade)
                continue
            fillings[row.line] = Filling(grade, _comment(outline, result))
            if grade is not None and grade not in earlier:
                earlier.append(grade)
        noted.append(replace(result, notes=(*result.notes, *notes)))
    content = matching.roster.filled(fillings)
    roster, first = digest_of_bytes(file.content), digest_of_bytes(content)
    if state.get("roster") == roster:
        first = state["first_upload"]
    advice = matching.roster.advice(uploaded_before=first != digest_of_bytes(content))
    new_state = {"offered": offered, "roster": roster, "first_upload": first}
    return Upload(upload_name(file), content, noted, advice, new_state)


def state_of_upload(file: RosterFile | None, folder: Path) -> dict[str, Any]:
    """What the file in `folder` offered, for a gradebook of format 1, which kept no such state."""
    with suppress(OSError, CourseError):
        if file:
            content = (folder / upload_name(file)).read_bytes()
            before = {row.lms_id: row.grade for row in file.roster.rows}
            rows = replace(file, content=content).roster.rows
            offered = {
                row.lms_id: [row.grade] for row in rows if row.grade != before.get(row.lms_id)
            }
            roster, upload = map(digest_of_bytes, (file.content, content))
            return {"offered": offered, "roster": roster, "first_upload": upload}
    return {}


def typed_grade(row: RosterRow, state: Mapping[str, Any]) -> float | str | None:
    """The row's grade, if a person typed it on the site. `state` is that of the last upload."""
    return row.grade if _was_typed(row, state.get("offered", {}).get(row.lms_id, ())) else None


def _scaled(result: StudentResult, outline: Outline, row: RosterRow, site: str) -> float | None:
    """The grade on the site's scale, or None while an answer has no score."""
    if not result.is_scored or result.score is None:
        return None
    maximum = row.maximum or outline.max_score
    grade = round(result.score * maximum / outline.max_score, 2) if outline.max_score else 0.0
    return min(grade, maximum) if site == "moodle" else grade  # which skips one above it


def _was_typed(row: RosterRow, ours: Sequence[float | None]) -> bool:
    if not isinstance(row.grade, float):
        return row.grade is not None
    if row.commented_share is not None:
        ours = [*ours, min(row.commented_share, 1) * row.maximum]
    return all(grade is None or abs(row.grade - grade) > _ROUNDING for grade in ours)


def _kept(site: str, row: RosterRow, grade: float | None) -> list[Note]:
    if str(row.grade).upper() == "EX":  # excused
        return []
    typed = wording.number(row.grade) if isinstance(row.grade, float) else f"“{row.grade}”"
    instead = "" if grade is None else f" instead of {wording.number(grade)}"
    text = (
        f"{site.capitalize()} has the grade {typed} for {row.name}, which linlab did not put "
        f"there, so it is kept{instead}. To replace it, empty that cell of the roster and grade "
        "again."
    )
    return [Note(text, for_student=False, attention=True)]


def _comment(outline: Outline, result: StudentResult) -> str:
    """Moodle shows a comment as HTML, so this holds nothing that a student wrote."""
    if result.score is None:
        return "your file could not be read, so it has no grade"
    if not result.is_scored:
        return "received, and not fully marked yet"
    score = f"{wording.number(result.score)} of {wording.counted(outline.max_score, 'point')}"
    if result.status == "needs_marking":
        score += ", provisional until a person has read a proof"
    late = wording.lateness(result.lateness, outline.timezone)
    return f"{score}. {late}" if late else score
