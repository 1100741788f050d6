"""What the class as a whole did."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from linlab.checking import Status
from linlab_grader.assignment import Item
from linlab_grader.results.model import StudentResult
from linlab_grader.results.pages import outcome

# Among fewer students, an exercise that nobody gets right says little about its check.
_ENOUGH_TO_DOUBT_A_CHECK = 8


@dataclass(frozen=True)
class ItemSummary:
    item: Item
    outcomes: Counter[str]  # full, part, none, skipped or waiting
    mean: float | None  # None until a person has marked some of the answers that await one
    mistakes: list[tuple[str, int]]  # commonest first
    breaks: list[tuple[str, int]]  # the steps at which a proof fails, likewise

    @property
    def marked(self) -> int:
        """How many answers the rates are of."""
        early = self.outcomes["skipped"] if self.outcomes["waiting"] and self.item.manual else 0
        return self.outcomes.total() - self.outcomes["waiting"] - early

    @property
    def share(self) -> float | None:
        """Of the points, what the class earned."""
        return None if self.mean is None or not self.item.points else self.mean / self.item.points

    @property
    def suspect(self) -> bool:
        """Many tried and nobody succeeded, which is how a faulty check looks."""
        tried = self.outcomes.total() - self.outcomes["waiting"] - self.outcomes["skipped"]
        unsolved = not self.outcomes["full"] and not self.item.manual
        return unsolved and tried >= _ENOUGH_TO_DOUBT_A_CHECK


@dataclass(frozen=True)
class Distribution:
    bins: list[tuple[float, float, int]]  # from, to, how many
    mean: float
    quartiles: tuple[float, float, float]


def summarise(item: Item, results: Sequence[StudentResult]) -> ItemSummary:
    marks = [r.marks[item.id] for r in results if not r.absent and item.id in r.marks]
    outcomes: Counter[str] = Counter()
    mistakes: Counter[str] = Counter()
    breaks: Counter[str] = Counter()
    for mark in marks:
        kind, verdict = outcome(None if mark.is_waiting else mark.score, item.points), mark.verdict
        if item.manual and kind == "none" and not mark.by_hand:
            kind = "skipped"
        if verdict and kind in ("none", "part"):
            if kind == "none" and verdict.status == Status.NOT_ATTEMPTED:
                kind = "skipped"
            if verdict.mistake:
                mistakes[verdict.mistake] += 1
            if verdict.step:
                breaks[str(verdict.step)] += 1
        outcomes[kind] += 1
    scores = [mark.score for mark in marks if mark.score is not None and not mark.is_waiting]
    if outcomes["waiting"] and item.manual:
        # Blank essays have their 0 at once. With the rest unmarked, they would be the whole class.
        scores = [mark.score for mark in marks if mark.by_hand and mark.score is not None]
    mean = statistics.fmean(scores) if scores else None
    return ItemSummary(item, outcomes, mean, mistakes.most_common(), breaks.most_common())


def hardest_first(summaries: Sequence[ItemSummary]) -> list[ItemSummary]:
    """By the share of the points that the class earned. Those not yet marked come last."""
    return sorted(summaries, key=lambda each: math.inf if each.share is None else each.share)


def distribution(scores: Sequence[float], max_score: float) -> Distribution | None:
    """About ten bins of a round width. The last one includes full marks and extra credit."""
    if not scores or max_score <= 0:
        return None
    decade = 10 ** math.floor(math.log10(max_score / 10))
    width = next(step * decade for step in (1, 2, 5, 10) if max_score / (step * decade) <= 14)
    count = math.ceil(max_score / width - 1e-9)
    heights = Counter(min(int(score / width + 1e-9), count - 1) for score in scores)
    bins = [(at * width, min((at + 1) * width, max_score), heights[at]) for at in range(count)]
    # quantiles() wants two values, and doubling a lone one changes nothing.
    sample = scores if len(scores) > 1 else [*scores, *scores]
    low, median, high = statistics.quantiles(sample, method="inclusive")
    return Distribution(bins, statistics.fmean(scores), (low, median, high))
