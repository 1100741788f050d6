"""The answers that a person marks, each with the mark that the gradebook has for it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from linlab_grader.assignment import Assignment, Item
from linlab_grader.digests import digest
from linlab_grader.gradebook.book import Marks
from linlab_grader.gradebook.record import Record
from linlab_grader.grading.stored_files import autograded_digest
from linlab_grader.marking.marks import Mark, QuestionMarks, mark_key

FORMGRADER = "formgrader"
_SAME_SCORE = 1e-3
_POINTS = re.compile(r" \([+−][\d.]+\)$", re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    item: Item
    student: str
    submission: str  # its id in the gradebook
    digest: str
    is_waiting: bool  # it has no score at all, or only a provisional one
    score: float | None  # that a person gave
    comment: str
    is_referred: bool = False  # its check gave a score, but could not decide

    @property
    def key(self) -> str:
        return mark_key(self.submission, self.digest)

    @property
    def is_for_a_person(self) -> bool:
        """An essay left blank is not: it has its 0. Nor is what a check has decided."""
        return self.is_waiting or self.score is not None


def comment_cell(item: Item) -> str | None:
    """Where formgrader keeps the comment on an item, as "notebook/cell". A lone test has none."""
    cell = item.cell if item.manual else next(iter(item.answers), None)
    return cell and f"{item.notebook}/{cell}"


def graded_answers(
    assignment: Assignment, records: Mapping[str, Record], marks: Mapping[str, Marks]
) -> Iterator[Answer]:
    """Those of every submission that stands as linlab last graded it."""
    for student, record in records.items():
        own = marks.get(student)
        if own is None or record.unreadable:
            continue
        if autograded_digest(assignment, student) != record.result.autograded_digest:
            continue  # stock nbgrader has graded it since, perhaps with other answers
        for item in assignment.items:
            cell = f"{item.notebook}/{item.cell}"
            if answer := record.result.answers.get(cell):
                comment = own.comments.get(comment_cell(item) or "", "")
                score, referred = own.by_hand.get(cell), record.result.is_referred(item.id)
                waiting = own.scores.get(cell) is None or (referred and score is None)
                yield Answer(item, student, own.id, answer, waiting, score, comment, referred)


def current_mark(answer: Answer, merged: QuestionMarks) -> Mark:
    """The mark last merged or, if formgrader has another now, that one as its next version."""
    mark = merged.marks.get(answer.key, Mark())
    if has_outcome(answer, *merged.outcome(mark)):
        return mark
    version = digest([answer.score, answer.comment, mark.versions])[:8]
    disputed = [each for rival in merged.disputes.get(answer.key, ()) for each in rival.versions]
    settled = [] if version in disputed else disputed  # a mark given after a conflict ends it
    versions = tuple(dict.fromkeys([*mark.versions, *settled, version]))
    return Mark(answer.score, (), answer.comment, versions, FORMGRADER)


def has_outcome(answer: Answer, score: float | None, comment: str) -> bool:
    if comment_cell(answer.item) and _words(comment) != _words(answer.comment):
        return False
    if score is None or answer.score is None:
        return score is answer.score
    return abs(score - answer.score) < _SAME_SCORE


def _words(comment: str) -> list[str]:
    """Without the points in brackets, which are not rewritten when a question's points change."""
    return _POINTS.sub("", comment).split()
