"""Finds what a step uses, among the facts, the laws and the earlier results.

Small sets of premises are tried first. Numbers and names only choose which sets to try: a step
stands only when exact algebra derives it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice, product

from linlab.proofs.algebra.combinations import adding_up_to
from linlab.proofs.algebra.explicit_matrices import ExplicitMatrix
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.algebra.prover import Prover
from linlab.proofs.checking.by_rank import ByRank
from linlab.proofs.checking.step_size import StepSize
from linlab.proofs.checking.steps import Reasons, Result, Step
from linlab.proofs.faults import TooLarge
from linlab.proofs.numeric.probes import Signature, Tester
from linlab.proofs.syntax.tree import Claim, outline

_MAX_PREMISES = 6
_MAX_ADDED = 3  # the facts that are added up to an inequality
_MAX_RESULTS = 4  # among the premises of one step
_CANDIDATES = 12  # the results that are considered for one step
_NUMERIC_TESTS = 250
_EXACT_TESTS = 12
_STEP_BUDGET = 120_000
_INEQUALITY_BUDGET = 20_000  # for one try
_REMARK_BUDGET = 12_000
_INEQUALITY_SHARE = 4
_UNBOUNDED = 12
_EXACT_TESTS_BY_NAMES = 24


class Search:
    def __init__(
        self, prover: Prover, tester: Tester | None, size: StepSize, by_rank: ByRank
    ) -> None:
        self._by_rank = by_rank
        self._prover = prover
        self._theorem = prover.theorem
        self._tester = tester
        self._size = size
        self.is_past_a_fault = False

    def find(
        self, step: Step, results: list[Result], most_cited: int = _MAX_PREMISES
    ) -> Reasons | None:
        """Reasons for a step that is not too big, from these results and so many facts and laws."""
        claim, tester = step.claim, self._tester
        if (found := self._by_rank.find(step, results)) and len(found.cited) <= most_cited:
            return found
        above = [result for result in step.above if result in results]
        if tester and claim.relation == "=":
            target = tester.signature(claim.sides)
            if not target.holds:
                return None
            sets, tests = self._by_numbers(tester, step, target, results), _EXACT_TESTS
        else:
            sets, tests = self._by_names(step, results), _EXACT_TESTS_BY_NAMES
        likely = islice((reasons for reasons in sets if len(reasons.cited) <= most_cited), tests)
        # The numbers miss a premise that is a square, and the line above is always worth a try.
        tried: set[Reasons] = set()
        meter = self._prover.algebra.meter
        give_up_at = meter.left - self._budget(claim)
        for reasons in chain(likely, (Reasons((), (result,)) for result in above)):
            if reasons not in tried and (
                found := self._with_laws(step, reasons, results, most_cited)
            ):
                return found
            tried.add(reasons)
            if meter.left < give_up_at:
                break
        return None

    def _budget(self, claim: Claim) -> int:
        if claim.relation == "=":
            return _STEP_BUDGET
        # No equation rests on an inequality, so among equations one is only a remark.
        # Past a false line, inequalities tend to fail, and the work is better spent on the slip.
        if self.is_past_a_fault or not self._theorem.proves_inequality:
            return _REMARK_BUDGET
        # No numbers rule out its tries, so one that fails must leave work for the lines after it.
        return self._prover.algebra.meter.left // _INEQUALITY_SHARE

    def as_cited(
        self, step: Step, labelled: dict[str, list[Result]], usable: list[Result]
    ) -> Reasons | None:
        """The step's own citations, if it follows from the line above and few enough of them."""
        limit, line = self._theorem.limit, step.line
        near = [c for c in line.cites if any(r in step.above for r in labelled.get(c, ()))][:1]
        counted = [name for name in line.cites if name not in near]
        if not line.cites or len(counted) > limit * len(line.chain.relations) + 1:
            return None
        # A matrix that lists several facts would let one citation stand for them all.
        usable = [result for result in usable if not self._is_list(result)]
        above = dict.fromkeys([*step.above, *(r for label in near for r in labelled[label])])
        for names in combinations(counted, min(limit, len(counted))):
            cited = tuple(name for name in names if name in self._theorem.citable)
            options = [labelled.get(name, []) for name in names if name not in cited]
            sets: list[tuple[Result, ...]] = [()]
            for readings in [*options, list(above)]:
                sets = [(*s, r) for s in sets for r in readings if r in usable] or sets
            for results in sets:
                reasons = Reasons(cited, results)
                if self._follows(step.claim, reasons):
                    return reasons
        return None

    def with_one_of(self, step: Step, facts: frozenset[str]) -> Reasons | None:
        """The line above and one of these facts, if the step needs both."""
        for name, result in product(sorted(facts), step.above):
            reasons = Reasons((name,), (result,))
            if self._follows(step.claim, reasons) and not self._follows(
                step.claim, Reasons((name,))
            ):
                return reasons
        return None

    def _is_list(self, result: Result) -> bool:
        holds_several = len(result.copies) > 1 or result.is_packed
        return holds_several and isinstance(
            self._prover.difference(result.claim.sides), ExplicitMatrix
        )

    def _follows(self, claim: Claim, reasons: Reasons) -> bool:
        results = [result.claim for result in reasons.results]
        try:
            if claim.relation == "=":
                return claim_follows(self._prover, claim, reasons.cited, results)
            with self._prover.algebra.meter.at_most(_INEQUALITY_BUDGET):
                return claim_follows(self._prover, claim, reasons.cited, results)
        except TooLarge:
            # An expression that grew too long only ends this try. An empty meter ends the check.
            self._prover.algebra.meter.charge(0)
            return False

    def _with_laws(
        self, step: Step, reasons: Reasons, results: list[Result], most_cited: int
    ) -> Reasons | None:
        """The reasons with the fewest laws that make the step follow.

        Numbers obey every law, so they cannot tell whether a result that only applies one is used.
        """
        laws = self._theorem.laws
        if not laws:
            is_given = len(reasons.cited) <= most_cited and self._size.allows(step, reasons)
            return reasons if is_given and self._follows(step.claim, reasons) else None
        options = [
            reasons._replace(cited=(*reasons.cited, *chosen))
            for count in range(min(len(laws), most_cited - len(reasons.cited)) + 1)
            for chosen in combinations(laws, count)
        ]
        lemmas = [r for r in reversed(results) if r.support and r.support.issubset(laws)]
        lemmas = sorted(lemmas, key=lambda result: result not in step.above)[:2]
        for option in options:
            if self._size.allows(step, option) and self._follows(step.claim, option):
                return option
        for option, lemma in product(options, lemmas):
            helped = option._replace(results=(*option.results, lemma))
            if lemma in option.results or not self._size.allows(step, helped):
                continue
            # An idle result would pass for work behind the step.
            if self._follows(step.claim, helped) and not self._follows(step.claim, option):
                return helped
        return None

    def _by_numbers(
        self, tester: Tester, step: Step, target: Signature, results: list[Result]
    ) -> Iterator[Reasons]:
        facts, tests, is_first = tester.probes.facts, _NUMERIC_TESTS, True
        if not target.needs and not len(target.basis):
            yield Reasons()
            yield from self._with_one_more(step, Reasons(), results)
        known = {
            r: tester.signature(r.claim.sides)
            for r in self._candidates(tester, step, target, results)
        }
        plans: dict[tuple[Result, ...], tuple[frozenset[str], frozenset[str]]] = {}
        failed: list[Reasons] = []
        plans[()] = self._facts_beside(tester, target, [])
        for size in range(1, _MAX_PREMISES + 1):
            if size <= _MAX_RESULTS:
                for chosen in combinations(known, size):
                    self._prover.algebra.meter.charge(6)
                    plans[chosen] = self._facts_beside(tester, target, [known[r] for r in chosen])
            small = [chosen for chosen, plan in plans.items() if len(chosen) + len(plan[0]) <= size]
            for chosen in sorted(small, key=lambda chosen: _preference(step, chosen, size)):
                forced, possible = plans[chosen]
                optional = [name for name in facts if name in possible]
                for extra in combinations(optional, size - len(chosen) - len(forced)):
                    cited = tuple(name for name in facts if name in forced or name in extra)
                    if (tests := tests - 1) < 0:
                        return
                    premises = [*(facts[name] for name in cited), *(known[r] for r in chosen)]
                    reasons = Reasons(cited, chosen)
                    if tester.spans(premises, target) and self._size.allows(step, reasons):
                        yield reasons
                        failed.append(reasons)
            if failed and is_first:
                is_first = False
                yield from self._with_one_more(step, failed[0], results)

    def _with_one_more(
        self, step: Step, reasons: Reasons, results: list[Result]
    ) -> Iterator[Reasons]:
        """Where either of two facts would do, or near a minimum, the numbers can miss a premise."""
        names = step.claim.names()
        options = [
            reasons._replace(results=(*reasons.results, result))
            for result in step.above[:2]
            if result in results and result not in reasons.results and result.support
        ]
        for name, group in self._theorem.facts.items():
            if name not in reasons.cited and any(len(w.claim.names() & names) > 1 for w in group):
                options.append(reasons._replace(cited=(*reasons.cited, name)))
        return (option for option in options if self._size.allows(step, option))

    def _candidates(
        self, tester: Tester, step: Step, target: Signature, results: list[Result]
    ) -> list[Result]:
        """The results that have a fact in common with the step, the likeliest first."""
        wanted = target.needs | tester.probes.redundant
        related = [
            result
            for result in reversed(results)
            if result.claim.relation == "="
            and (result in step.above or not result.copies)
            and result.support - set(self._theorem.laws)
        ]
        near = [result for result in related if result.support & wanted]
        wider = wanted.union(*(result.support for result in near if result in step.above))
        near += [r for r in related if r not in near and r.support & wider]
        # A run of steps that a longer one extends is seldom what is meant.
        extended = {r.steps[:-1] for r in results} | {r.steps[-1:] for r in results if r.steps[1:]}
        near.sort(key=lambda result: (result not in step.above, result.steps in extended))
        kept: list[Result] = []
        for result in near[: 3 * _CANDIDATES]:
            own = tester.signature(result.claim.sides)
            others = (tester.signature(other.claim.sides) for other in kept)
            repeats = result.steps in extended and any(
                other.needs == own.needs and tester.spans([other], own) for other in others
            )
            if own.needs and not repeats:
                kept.append(result)
            if len(kept) == _CANDIDATES:
                break
        return kept

    def _facts_beside(
        self, tester: Tester, target: Signature, results: list[Signature]
    ) -> tuple[frozenset[str], frozenset[str]]:
        """The facts that must join these results to give the target, and those that may."""
        covered: frozenset[str] = frozenset()
        forced: frozenset[str] = frozenset()
        for result in results:
            # What only one equation needs, and the target does not, must be cancelled by a fact.
            alone = result.needs - covered - target.needs if len(result.basis) < 2 else frozenset()
            forced, covered = (forced - result.needs) | alone, covered | result.needs
        forced |= target.needs - covered
        return forced, (covered | tester.probes.redundant) - forced

    def _by_names(self, step: Step, results: list[Result]) -> Iterator[Reasons]:
        """Sets of premises that share names with the step, those that leave fewest over first."""
        own = step.claim.names()
        premises: dict[str | Result, set[str]] = {
            result: result.claim.names()
            for result in [*(r for r in step.above if r in results), *reversed(results)]
            if step.claim.relation != "=" or result.claim.relation == "="
        }
        nearest = sorted(premises.items(), key=lambda item: len(item[1] ^ own))[: _CANDIDATES // 2]
        premises = dict([*islice(premises.items(), _CANDIDATES // 2), *nearest])
        for name, group in self._theorem.facts.items():
            premises[name] = set().union(*(written.claim.names() for written in group))
        if step.claim.relation != "=" and self._theorem.proves_inequality:
            yield from self._added_up(step, results)
        yield Reasons()
        if (ends := _worked_out(step, results)) and self._size.allows(step, ends):
            yield ends
        if (named := self._named(step, results)) and self._size.allows(step, named):
            yield named
        if (recalled := _recalled(step, results)) and self._size.allows(step, recalled):
            yield recalled
        distant = {p for p in premises if isinstance(p, Result) and p not in step.above}
        # An inequality that comes after another is most often drawn from one.
        bounds = {p for p in premises if isinstance(p, Result) and p.claim.relation != "="}
        ranked: list[tuple[float, int, tuple[str | Result, ...]]] = []
        for size in (1, 2, 3):
            for chosen in combinations(premises, size):
                self._prover.algebra.meter.charge(4)
                # A name that stands in only one place must be cancelled, or be a mere factor.
                seen, lone = own, own
                for premise in chosen:
                    names = premises[premise]
                    seen, lone = seen | names, (lone - names) | (names - seen)
                far = len(distant.intersection(chosen))
                far += _UNBOUNDED * (bool(bounds) and bounds.isdisjoint(chosen))
                ranked.append((len(lone) + size + far / 4, len(ranked), chosen))
        for _, _, chosen in sorted(ranked):
            cited = tuple(premise for premise in chosen if isinstance(premise, str))
            reasons = Reasons(cited, tuple(p for p in chosen if isinstance(p, Result)))
            if self._size.allows(step, reasons):
                yield reasons

    def _added_up(self, step: Step, results: list[Result]) -> Iterator[Reasons]:
        """The recent results that add up to an inequality, with as few facts as will do."""
        if self._theorem.shapes:
            return
        recent = [*(result for result in step.above if result in results), *reversed(results)]
        by_claim = {result.claim: result for result in recent[: 2 * _CANDIDATES]}
        facts = self._theorem.facts

        def needed(cited: Iterable[str]) -> set[Claim] | None:
            given = [*by_claim, *map(Claim, self._prover.equations(cited))]
            return adding_up_to(self._prover, step.claim, given)

        sets = (cited for size in range(_MAX_ADDED + 1) for cited in combinations(facts, size))
        for cited in islice(sets, _EXACT_TESTS):
            if (used := needed(cited)) is not None:
                yield Reasons(cited, tuple(r for claim, r in by_claim.items() if claim in used))
            elif not cited and needed(facts) is None:
                return

    def _named(self, step: Step, results: list[Result]) -> Reasons | None:
        """The line above with the definitions of the names that come or go, if they are many."""
        for above in (result for result in step.above[:1] if result in results):
            changed = step.claim.names() ^ above.claim.names()
            facts = {self._theorem.fact_defining.get(name) for name in changed}
            cited = tuple(name for name in self._theorem.facts if name in facts)
            if len(cited) > 2:
                return Reasons(cited, (above,))
        return None


def _worked_out(step: Step, results: list[Result]) -> Reasons | None:
    """The latest results that start from each side of a step, if there is one for both."""
    latest = {outline(r.claim.sides[0]): r for r in results if r.claim.relation == "="}
    left, right = (latest.get(outline(side)) for side in step.claim.sides)
    return Reasons((), (left, right)) if left and right and left is not right else None


def _recalled(step: Step, results: list[Result]) -> Reasons | None:
    """For an inequality, the latest one, if only facts have been recalled since."""
    facts: frozenset[str] = frozenset()
    for result in reversed(results) if step.claim.relation != "=" else ():
        if not result.copies:
            is_resumed = facts and result.claim.relation != "="
            return Reasons(tuple(sorted(facts)), (result,)) if is_resumed else None
        facts |= result.copies
    return None


def _preference(step: Step, chosen: tuple[Result, ...], size: int) -> tuple[bool, bool, int]:
    """Among sets of one size, the line above goes first, and facts before packed results.

    A step that one fact gives is put down to that fact, so that it is not taken for more work.
    """
    packed = near = False
    for result in chosen:
        packed = packed or result.is_packed
        near = near or (result in step.above and (size > 1 or bool(result.copies)))
    return packed, not near, len(chosen)
