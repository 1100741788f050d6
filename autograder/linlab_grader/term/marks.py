"""From a person's work to their final mark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from linlab_grader.grading.summary import Summary
from linlab_grader.settings.term import Group
from linlab_grader.term.people import Person, State, Work

# Any of these keeps the mark from being final. The first that applies is the person's status.
OPEN: tuple[State, ...] = ("unreadable", "needs_marking", "pending", "provisional")
# Work that under this share of the class did was a trial or optional, and gives the others no 0.
FEW = 0.25


@dataclass(frozen=True)
class TermMark:
    person: Person
    status: State
    total: float | None  # None while some work has no score
    so_far: float | None  # the same sum over the work that is settled
    groups: dict[str, float | None]  # each one's share so far
    dropped: frozenset[str]


def term_mark(person: Person, groups: Sequence[Group], out_of: float) -> TermMark:
    shares, dropped = {}, set()
    for group in groups:
        shares[group.name], lowest = _group_share(group, person.work)
        dropped.update(lowest)
    weighted = [
        (share, g.weight) for g in groups if g.weight and (share := shares[g.name]) is not None
    ]
    so_far = None
    if weighted:  # a group with nothing to count passes its weight to the others
        so_far = out_of * min(fmean(*zip(*weighted, strict=True)), 1)
    states = {person.work[name].state for g in groups if g.weight for name in g.assignments}
    settled: State = "graded" if weighted else "excused"
    status = next((state for state in OPEN if state in states), settled)
    total = so_far if status in ("graded", "provisional") else None
    return TermMark(person, status, total, so_far, shares, frozenset(dropped))


def default_groups(graded: Mapping[str, Summary]) -> tuple[tuple[Group, ...], str]:
    """Groups for a course that names none, and a sentence that says what they are."""
    handed_in = {n: sum(r.status != "missing" for r in s.results) for n, s in graded.items()}
    outlines = [
        summary.outline
        for name, summary in graded.items()
        if summary.outline.max_score and not (name.startswith("mock-") or "resit" in name)
        if handed_in[name] >= FEW * max(handed_in.values())
    ]
    papers = [each for each in outlines if each.assignment.checks and each.assignment.checks.sealed]
    sheets = tuple(each.assignment.name for each in outlines if each not in papers)
    points = sum(paper.max_score for paper in papers)
    groups = [Group("worksheets", sheets)] if sheets else []
    groups += [Group(p.assignment.name, (p.assignment.name,), p.max_score / points) for p in papers]
    rule = "the graded assignments count equally"
    if papers:
        rule = "the graded exams count in proportion to their points"
    if papers and sheets:
        rule = f"half is for the graded worksheets, equally, and in the other half {rule}"
    return tuple(groups), f"linlab.toml has no [term.groups], so {rule}, and none is dropped."


def _group_share(group: Group, work: Mapping[str, Work]) -> tuple[float | None, list[str]]:
    """The mean share of the assignments that count, and those that were dropped."""
    counted = sorted((s, name) for name in group.assignments if (s := work[name].share) is not None)
    drop = min(group.drop_lowest, max(len(counted) - 1, 0))
    kept = [share for share, _ in counted[drop:]]
    return (fmean(kept) if kept else None), [name for _, name in counted[:drop]]
