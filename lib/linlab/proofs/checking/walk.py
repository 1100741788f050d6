"""Walks through a proof's lines, joins them into chains, and has each step judged."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice, takewhile

from linlab.proofs.algebra.inequalities import claim_follows, require_numbers
from linlab.proofs.algebra.ring import Frac
from linlab.proofs.checking import general_rules
from linlab.proofs.checking.compiled_theorem import CompiledTheorem
from linlab.proofs.checking.contradiction import Contradiction
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.entries import is_about_some_entries, require_true
from linlab.proofs.checking.hindsight import review
from linlab.proofs.checking.increments import derivatives_in
from linlab.proofs.checking.readings import OpenChain
from linlab.proofs.checking.restating import restated_chain
from linlab.proofs.checking.special_cases import SpecialCases, is_for_every_value
from linlab.proofs.checking.steps import TRUE_STATES, Reasons, Result, State, Step
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.increments import changed_by
from linlab.proofs.syntax.indices import about_one_index, free_letters, loose_letters
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.script import Script
from linlab.proofs.syntax.tree import FREE, Claim, Node, chained, outline

_STEP_COST = 200
_RULE_COST = 10_000
_RESULTS_TO_JOIN = 6
_WORDED_BUDGET = 8_000


def derive(compiled: CompiledTheorem, script: Script, budget: int) -> Derivation:
    """The script with every step judged, or as many as the budget of work allows."""
    derivation = Derivation(compiled, script, budget)
    if _Walk(derivation).run():
        review(derivation)
    derivation.work = budget - derivation.prover.algebra.meter.left
    return derivation


def _claims_nothing(step: Step) -> bool:
    """As "it is not true that a = b", "in general a ≠ b" and "for h ≠ 0" do."""
    line, (sides, relation) = step.line, step.claim
    return bool(cues.DENIES.search(line.words[-40:])) or (
        relation == "!="
        and bool(cues.IN_GENERAL.search(line.around) or changed_by(sides[0].meaning().text))
    )


class _Walk:
    def __init__(self, derivation: Derivation) -> None:
        self._derivation = derivation
        self._prover = derivation.prover
        self._theorem = derivation.prover.theorem
        self._readings = derivation.readings
        self._chains: list[OpenChain] = []
        self._special_cases = SpecialCases(derivation)
        self._contradiction = Contradiction(derivation)

    def run(self) -> bool:
        """Whether the work allowed was enough to reach the end."""
        lines = list(self._derivation.script.lines)
        with suppress(TooLarge):
            self._take_worded(0, None)
        for place, line in enumerate(lines):
            try:
                self._contradiction.before(line)
                self._take(line)
                self._contradiction.after(line)
                self._take_worded(place + 1, line)
            except TooLarge as fault:
                line.fault = fault
                if self._prover.algebra.meter.left < 0:
                    self._derivation.unchecked = lines[place + 1 :]
                    return False
                self._chains.append(OpenChain(len(self._chains), line))
        with suppress(TooLarge):
            self._contradiction.finish()
        return True

    def _take(self, line: Line) -> None:
        if not line.is_remark and (line.rule_letters or cues.FOR_ANY.search(line.words[-50:])):
            self._check_rule(line)
        if line.fault or line.is_aside:
            self._chains.append(OpenChain(len(self._chains), line))
            return
        line.chain, chain = self._readings.choose(line, self._chains)
        self._link(line, chain)
        if chain is None and (
            restated := restated_chain(self._derivation, line, self._chains[:-1])
        ):
            self._derivation.forget(line)
            self._chains.pop()
            self._link(line, restated)
        if self._theorem.functions and (run := self._chains[-1].run):
            self._derivation.results += derivatives_in(self._prover, run)
        if line.defines and not line.fault:
            self._give_value(FREE + line.defines, line.chain.members[0])

    def _give_value(self, variable: str, value: Node) -> None:
        """An inequality that holds for every t holds for the number that t is now said to be."""
        results = self._derivation.results
        general = [r for r in results if r.claim.relation != "=" and variable in r.claim.names()]
        number = general and self._prover.evaluator().value(value)
        if isinstance(number, Frac) and not self._prover.algebra.varies(number):
            for (left, right), relation, steps in ((*r.claim, r.steps) for r in general[-2:]):
                sides = left.replaced(variable, value), right.replaced(variable, value)
                results.append(Result(Claim(sides, relation), steps))

    def _take_worded(self, lines_before: int, previous: Line | None) -> None:
        """Words may stand for `=`. Since they may mean something else, only a sound step counts."""
        lines = self._derivation.script.lines
        for line in self._derivation.script.worded.get(lines_before, ()):
            reading = None
            with suppress(Fault), self._prover.algebra.meter.at_most(_WORDED_BUDGET):
                readings = islice(self._readings.true_readings(line, self._chains), 3)
                reading = next((r for r in readings if self._is_sound_link(line, *r)), None)
            if reading:
                lines.insert(lines.index(previous) + 1 if previous else 0, line)
                line.chain, previous = reading[0], line
                self._link(line, reading[1])

    def _is_sound_link(self, line: Line, parsed: Chain, chain: OpenChain | None) -> bool:
        start, end = (chain and chain.last) or parsed.members[0], parsed.members[-1]
        number = chain.number if chain else len(self._chains)
        step = Step(line, Claim((start, end)), number, self._above(chain))
        if (
            outline(start) == outline(end)
            or self._derivation.goals.stated_by(step.claim) is not None
        ):
            return False
        reasons = self._derivation.search.find(step, self._derivation.sound_results())
        if reasons is None or self._derivation.false_rule(step, reasons):
            return False
        return not self._derivation.page.unmentioned(step, reasons, self._derivation.script.text)

    def _above(self, chain: OpenChain | None) -> list[Result]:
        """What a step has in sight: its own chain so far, and the chain before."""
        earlier = (c for c in reversed(self._chains) if c.readings and c is not chain)
        before = next((c for c in earlier if not self._only_recalls_a_sign(c)), None)
        return [*(chain.readings if chain else ()), *(before.readings if before else ())]

    def _only_recalls_a_sign(self, chain: OpenChain) -> bool:
        """As "since Sxx > 0" does, between two equations."""
        return not self._theorem.proves_inequality and all(
            result.claim.relation != "=" and not result.support for result in chain.readings
        )

    def _resumed(self, chain: OpenChain, claim: Claim) -> list[Result]:
        """An identity that a new chain takes up again, after a list of the facts that it needs."""
        earlier = [c for c in reversed(self._chains) if c.readings and c is not chain]
        recalled = len(list(takewhile(lambda other: other.readings[0].copies, earlier)))
        if chain.readings or not 1 < recalled < len(earlier):
            return []
        start = outline(claim.sides[0])
        results = (r for r in earlier[recalled].readings if not r.support)
        return [
            r for r in results if r.claim.relation == "=" and outline(r.claim.sides[0]) == start
        ]

    def _link(self, line: Line, chain: OpenChain | None) -> None:
        members, relations = line.chain.members, line.chain.relations
        if chain is None:
            chain = OpenChain(len(self._chains), line)
            is_of_words = not line.leads and relations != ["="]  # as in "a square is ≥ 0"
            if line.chain.continues and not self._chains and not is_of_words:
                message = "A line that starts with `=` continues the one above, and there is none."
                line.fault = Fault(Problem.SYNTAX, message, 0)
        else:
            self._chains.remove(chain)
            members = members[-len(relations) :]  # without a left side that is only restated
        self._chains.append(chain)
        for relation, member in zip(["", *relations][-len(members) :], members, strict=True):
            if fault := self._readings.undefined(member, line):
                is_remark = line.sentence == self._special_cases.sentence or (
                    line.variables and not line.leads
                )
                if not is_remark and not line.is_remark:
                    line.fault = line.fault or (line.variables[0] if line.variables else fault)
                elif line.variables and relation:
                    line.is_unconfirmed = True  # it may be false where it is defined
                chain.last = chain.run = None
                continue
            if chain.last and relation:
                claim = Claim((chain.last, member), relation)
                above = self._above(chain) + self._resumed(chain, claim)
                self._extend(chain, Step(line, claim, chain.number, above))
            chain.last = member
        self._note_labels(line, chain)
        self._join(chain)
        self._derivation.reach(
            [step for step in self._derivation.steps if step.chain == chain.number]
        )

    def _join(self, chain: OpenChain) -> None:
        """`a = b. b = c.` also says that `a = c`."""
        run, results = chain.run, self._derivation.results
        if run is None or run.claim.relation != "=" or not run.claim.sides[0].meaning().args:
            return
        start, end = run.claim.sides
        earlier = (r for r in results[: -_RESULTS_TO_JOIN - 1 : -1] if r.claim.relation == "=")
        for before in earlier:
            if (
                outline(before.claim.sides[1]) == outline(start)
                and run.steps[0] not in before.steps
            ):
                joined = Result(Claim((before.claim.sides[0], end)), (*before.steps, *run.steps))
                joined.copies, joined.is_packed = self._derivation.restated(
                    joined.claim, joined.support
                )
                results.append(joined)
                return

    def _check_rule(self, line: Line) -> None:
        if (rule := general_rules.rule_in(line, self._derivation.script.lines)) is None:
            return
        self._prover.algebra.meter.charge(_RULE_COST)
        of_matrices = bool(self._theorem.shapes)
        if general_rules.is_false(rule, of_matrices, *self._theorem.independent):
            line.fault = Fault(Problem.FALSE, "As a general rule, this is false.")
        elif line.is_aside and general_rules.may_be_false(rule, of_matrices):
            line.is_unconfirmed = True

    def _extend(self, chain: OpenChain, step: Step) -> None:
        try:
            self._prover.algebra.meter.charge(_STEP_COST + 5 * len(self._derivation.results))
            is_of_entries = is_about_some_entries(step)
            if not is_of_entries:
                require_numbers(self._prover, step.claim)
                self._require_one_shape(chain, step)
            if is_of_entries:
                require_true(self._prover, self._derivation.compiled.examples, step)
                step.state = State.ASIDE
            elif any(loose_letters(side, self._theorem.vocabulary) for side in step.claim.sides):
                self._judge_pair(step)
            elif _claims_nothing(step):
                step.state = State.ASIDE
            else:
                step.goal = self._derivation.goals.stated_by(step.claim)
                self._derivation.judge(step)
        except TooLarge:
            raise
        except Fault as fault:
            step.state, step.fault = State.FAULTY, fault
        self._derivation.steps.append(step)
        if step.state == State.FAULTY and (
            self._contradiction.takes(step) or self._special_cases.excuses(step)
        ):
            step.state = State.ASIDE
        elif step.state == State.FAULTY and step.line.variables and not is_for_every_value(step):
            step.fault = step.line.variables[0]
        self._derivation.search.is_past_a_fault |= step.state == State.FAULTY
        if step.state not in TRUE_STATES:
            chain.run = None
            return
        link = Result(step.claim, (step,), step.copies, step.is_packed)
        whole = chain.run and chained(chain.run.claim.relation, step.claim.relation)
        if chain.run and whole:
            ends = (chain.run.claim.sides[0], step.claim.sides[1])
            before, chain.run = chain.run, Result(Claim(ends, whole), (*chain.run.steps, step))
            if step.support and before.support:
                kind = self._derivation.restated(chain.run.claim, chain.run.support)
            else:
                kind = (
                    (link.copies, link.is_packed)
                    if step.support
                    else (before.copies, before.is_packed)
                )
            chain.run.copies, chain.run.is_packed = kind
        else:
            chain.run = link
        chain.readings = list(dict.fromkeys([chain.run, link]))
        self._derivation.results += chain.readings[::-1]
        for result in chain.readings[::-1]:
            self._derivation.page.note_copy(result)

    def _require_one_shape(self, chain: OpenChain, step: Step) -> None:
        """`I` and `0` fit any size, but only one in a chain."""
        if chain.run and self._theorem.shapes:
            for earlier in chain.run.steps:
                self._prover.difference((earlier.claim.sides[0], step.claim.sides[1]))

    def _note_labels(self, line: Line, chain: OpenChain) -> None:
        """A label covers the lines that continue it, and may also mean its own line."""
        for label, readings in self._derivation.labelled.items():
            if readings and chain.run and readings[0].steps[0].chain == chain.number:
                self._derivation.labelled[label] = list(dict.fromkeys([chain.run, *readings[-2:]]))
        if line.label:
            self._derivation.labelled[line.label] = list(chain.readings)

    def _takes_for_all_pairs(self, step: Step) -> bool:
        """An inequality that algebra gives for any two observations may be summed over both."""
        bounds = (r for r in step.above if r.claim.relation != "=" and not r.support)
        for results in [(), *((bound,) for bound in bounds)]:
            if claim_follows(self._prover, step.claim, (), [r.claim for r in results]):
                self._derivation.accept(step, Reasons((), results))
                return True
        return False

    def _judge_pair(self, step: Step) -> None:
        """A claim such as Cov(y_i, y_j) = 0 must be true, though no later step can use it."""
        line, vocabulary = step.line, self._theorem.vocabulary
        if step.claim.relation != "=" and self._takes_for_all_pairs(step):
            return
        nodes = (node for side in step.claim.sides for node in side.walk())
        has_delta = any(node.op == "distinct" for node in nodes) and step.claim.names()
        said = line.after.partition("\n")[0] + " " + line.words[-40:]
        alike = bool(cues.SAME_INDEX.search(said)) and not has_delta
        readings = [about_one_index(step.claim, vocabulary, alike)]
        if alike and cues.OTHER_INDEX.search(line.after + line.words):
            readings.append(about_one_index(step.claim, vocabulary))
        if all(map(self._readings.is_refuted, readings)) or (
            (alike := bool(cues.ALL_PAIRS.match(line.after) or has_delta))
            and self._readings.is_refuted(about_one_index(step.claim, vocabulary, True))
        ):
            where = "are the same" if alike else "differ"
            is_pair = len(free_letters(Node("add", step.claim.sides), vocabulary)) > 1
            raise Fault(Problem.FALSE, f"This is false{f' where the indices {where}' * is_pair}.")
        step.state = State.ASIDE
