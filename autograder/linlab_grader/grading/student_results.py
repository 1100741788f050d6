"""Each student's result, put together from the gradebook and the roster. Nothing here writes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from linlab.checking import Verdict
from linlab_grader.assignment import Assignment
from linlab_grader.gradebook.book import Marks
from linlab_grader.gradebook.record import Record
from linlab_grader.grading.typed_ids import foreign_ids, shared_ids
from linlab_grader.lms.matching import Matching
from linlab_grader.lms.rows import RosterRow
from linlab_grader.notes import Note
from linlab_grader.results.model import Lateness, Mark, StudentResult


def build_results(
    assignment: Assignment,
    config_digest: str,
    records: Mapping[str, Record],
    marks: Mapping[str, Marks],
    lateness: Mapping[str, Lateness],
    matching: Matching | None,
) -> list[StudentResult]:
    """For those who handed in."""
    shared, results = shared_ids(records), []
    foreign = foreign_ids(records, matching) if matching else {}
    for student, record in records.items():
        row, own, late = matching and matching.row(student), marks.get(student), lateness[student]
        name = (row and row.name) or record.submitter.name
        notes = (*foreign.get(student, ()), *shared.get(student, ()))
        notes += matching.notes[student] if matching else ()
        notes += late.notes
        if own is None or record.unreadable:
            notes = (*record.unreadable, *_earlier_grade(own), *notes)
            results.append(StudentResult(student, name, "unreadable", {}, notes, late))
        else:
            notes = (*record.result.notes, *_notes(assignment, config_digest, record, own), *notes)
            by_item = _by_item(assignment, record, own)
            results.append(StudentResult(student, name, None, by_item, notes, late))
    return results


def missing_results(matching: Matching, keys: Mapping[RosterRow, str]) -> list[StudentResult]:
    """For those on the roster who did not."""
    return [
        StudentResult(keys[row], row.name, "missing", notes=notes)
        for row, notes in matching.absent.items()
    ]


def _by_item(assignment: Assignment, record: Record, marks: Marks) -> dict[str, Mark]:
    made, comments = {}, dict(marks.comments)
    for item in assignment.items:
        cell = f"{item.notebook}/{item.cell}"
        said = [comments.pop(f"{item.notebook}/{id}", "") for id in (*item.answers, item.cell)]
        verdict = record.result.verdicts.get(item.id)
        made[item.id] = Mark(
            marks.scores.get(cell),
            Verdict.from_json(verdict) if verdict else None,
            "\n\n".join(filter(None, said)),
            cell in marks.by_hand,
        )
    if comments and made:  # on a cell that carries no points, such as the student's id
        id, first = next(iter(made.items()))
        made[id] = replace(first, comment="\n\n".join([*comments.values(), first.comment]))
    return made


def _notes(
    assignment: Assignment, config_digest: str, record: Record, marks: Marks
) -> Iterator[Note]:
    if record.result.config_digest != config_digest:
        text = "Not regraded, because its files are no longer in submitted/."
        yield Note(text, for_student=False, attention=True)
    for item in assignment.items:
        cell = f"{item.notebook}/{item.cell}"
        if cell in marks.superseded and cell not in marks.by_hand:
            text = (
                f"The answer to {item.id} has changed since it was marked by hand "
                f"({marks.superseded[cell]:g}), so that mark no longer counts."
            )
            yield Note(text, item.id)
        if record.result.is_referred(item.id) and cell not in marks.by_hand:
            text = f"The check could not decide {item.id}, so its score is provisional."
            yield Note(text, item.id, for_student=False)


def _earlier_grade(marks: Marks | None) -> list[Note]:
    if marks is None:
        return []
    score = sum(score or 0.0 for score in marks.scores.values())
    text = (
        f"An earlier submission, which scored {score:g}, is still in the gradebook with its marks: "
        "grade that file again for it to count."
    )
    return [Note(text, for_student=False, attention=True)]
