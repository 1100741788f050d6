"""Says whether a proof must go to a person, because the checker cannot decide it.

A proof with a line that is shown to be wrong is decided. So is one that is unfinished, or whose
only fault is a jump. Nothing here changes a mark.
"""

import re
from contextlib import suppress

from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.steps import State, Step, rests_on
from linlab.proofs.checking.unfolded_goals import definitions_put_in
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.numeric.refutation import refute
from linlab.proofs.report import Referral
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lexer import RELATION, WORD
from linlab.proofs.syntax.lines import Line, count_relations
from linlab.proofs.syntax.names import Vocabulary, spelling
from linlab.proofs.syntax.script import Script
from linlab.proofs.syntax.tree import FREE, Claim, outline

_BUDGET = 20_000
_LEAST_WORKING = 3  # steps
_LEAST_WORDS = 30  # of an argument with no formula
_UNREADABLE = (Problem.SYNTAX, Problem.UNKNOWN_NAME, Problem.UNSUPPORTED, Problem.TOO_LARGE)
_PRIMED_CALL = re.compile(r"\s*\w['′]+\(")


def unconfirmed_claim(derivation: Derivation) -> Referral | None:
    """For a proof that earns full marks: a claim beside it that may be false."""
    vocabulary = derivation.prover.theorem.vocabulary
    # These fail for some values of a letter that the proof never explains.
    excused = {
        step.line
        for step in derivation.steps
        if step.state == State.ASIDE and step.line.variables
        if not any(cue.search(step.line.around) for cue in (cues.HYPOTHETICAL, cues.SUPPOSES))
    }
    for line in derivation.script.lines:
        # One wholly in other letters is a general rule, and has been judged as one.
        is_own = not line.rule_letters or _names(line.text, vocabulary)
        is_foreign = is_own and _is_foreign(line, vocabulary)
        if (
            line.is_unconfirmed
            or line in excused
            or is_foreign
            or cues.GOES_ON_IN_WORDS.match(line.after)
        ):
            claim = _shown(line)
            if line.is_implied:
                claim = f"the general rule that line {line.number} gives in words"
            reason = f"The goal is proved, but the check cannot tell whether {claim} is right."
            return Referral("unconfirmed", line.number, reason)
    return _other_reason(derivation)


def _other_reason(derivation: Derivation) -> Referral | None:
    """A step that is explained at length, and follows only by a fact that the page never has."""
    page, at_point = derivation.page, derivation.prover.theorem.facts_at_point
    for step in rests_on(step for path in derivation.reached.values() for step in path):
        line = step.line
        if not step.reasons.cited or line.cites or step.copies or not line.has_reason_in_words:
            continue
        if page.unmentioned(step, step.reasons, derivation.script.text).difference(at_point):
            reason = (
                f"The goal is proved, but {_shown(line)} follows by a fact that you do not quote, "
                "and the check cannot tell whether your words give that reason."
            )
            return Referral("unconfirmed", line.number, reason)
    return None


def obstacle(derivation: Derivation, is_in_doubt: bool) -> Referral | None:
    """For a proof that falls short: what the checker cannot follow, if only that may stop it.

    `is_in_doubt` says that the first step to be refused was neither derived nor refuted.
    """
    if not derivation.script.lines:
        return _only_words(derivation.script.text)
    found = (
        _unread(derivation)
        or _beyond_the_facts(derivation)
        or _denies_an_equation(derivation)
        or (_undecided(derivation) if is_in_doubt else None)
        or _jump_after_working(derivation)
    )
    if not found or not _has_working(derivation.script):
        return None
    meter = derivation.prover.algebra.meter
    meter.top_up(_BUDGET)
    with suppress(Fault), meter.at_most(_BUDGET):  # a doubt that remains is for the person too
        if _is_shown_wrong(derivation) or not _claims_every_goal(derivation):
            return None
    return found


def _unread(derivation: Derivation) -> Referral | None:
    lines, vocabulary = derivation.script.lines, derivation.prover.theorem.vocabulary
    faults = {s.line: s.fault for s in derivation.steps if s.state == State.FAULTY and s.fault}
    faults |= {line: line.fault for line in lines if line.fault}
    unread = [line for line in lines if line in faults and faults[line].problem in _UNREADABLE]
    if any(step.state == State.TOO_BIG for step in derivation.steps):
        # Searching for the reasons of a jump is what used the work up.
        unread = [line for line in unread if not isinstance(faults[line], TooLarge)]
    # The checker passes over these, which matters only if a goal is then not reached.
    if len(derivation.reached) < len(derivation.prover.theorem.goals):
        unread += [line for line in lines if line.lack or _is_foreign(line, vocabulary)]
    if not unread:
        return None
    return Referral("unread", unread[0].number, f"The check cannot follow {_shown(unread[0])}.")


def _beyond_the_facts(derivation: Derivation) -> Referral | None:
    """Words that name a theory which the checker lacks, before a step that it does not get."""
    text = derivation.script.text
    gaps = [step for step in derivation.steps if step.state not in (State.FOLLOWS, State.ASIDE)]
    theory = cues.OTHER_THEORY.search(text)
    # With named matrices it knows much of theirs, so only a step that is argued may be beyond it.
    is_argued = len(derivation.steps) > 2 and any(s.line.has_reason_in_words for s in gaps)
    if is_argued or not derivation.prover.theorem.abstract:
        theory = theory or cues.MATRIX_THEORY.search(text)
    if not gaps or not theory:
        return None
    line = next((s.line for s in gaps if s.line.place > theory.start()), gaps[-1].line)
    reason = (
        f"The check does not know the theory that you use (“{theory[0]}”), "
        f"so it cannot follow {_shown(line)}."
    )
    return Referral("theory", line.number, reason)


def _jump_after_working(derivation: Derivation) -> Referral | None:
    """A proof with working whose one jump is true, and is argued in words or by that working."""
    jumps = {step.line for step in derivation.steps if step.state == State.TOO_BIG}
    worked = sum(not step.copies for step in derivation.sound)
    if len(jumps) != 1 or worked < _LEAST_WORKING:
        return None
    line, lines = jumps.pop(), derivation.script.lines
    clauses = [x for x in lines[: lines.index(line) + 1] if x.sentence == line.sentence]
    if any(clause.has_reason_in_words for clause in clauses):
        reason = f"The check cannot tell whether your words are enough for {_shown(line)}."
        return Referral("words", line.number, reason)
    steps = [s for s in derivation.steps if s.line is line and s.state == State.TOO_BIG]
    if steps[1:] or not _only_joins_results(derivation, steps[0]):
        return None
    reason = f"The check cannot tell whether your earlier lines are enough for {_shown(line)}."
    return Referral("unconfirmed", line.number, reason)


def _only_joins_results(derivation: Derivation, step: Step) -> bool:
    """Whether a step follows from earlier lines, with no fact or law, but not from mere copies."""
    prover, earlier = derivation.prover, derivation.steps[: derivation.steps.index(step)]
    sound = [other for other in earlier if other in derivation.sound]
    copies = [other.claim for other in sound if other.copies or other.is_packed]
    prover.algebra.meter.top_up(_BUDGET)
    with suppress(Fault), prover.algebra.meter.at_most(_BUDGET):
        return claim_follows(
            prover, step.claim, (), [other.claim for other in sound]
        ) and not claim_follows(prover, step.claim, (), copies)
    return False


def _only_words(text: str) -> Referral | None:
    is_argument = len(text.split()) >= _LEAST_WORDS and cues.ARGUES.search(text)
    if not is_argument or cues.GIVES_UP.search(text):
        return None
    return Referral("words", 1, "The check cannot read an argument that is wholly in words.")


def _denies_an_equation(derivation: Derivation) -> Referral | None:
    """A contradiction is followed only from a supposed inequality."""
    for step in derivation.steps[:-_LEAST_WORKING]:
        line = step.line
        is_supposed = step.state == State.ASIDE and cues.SUPPOSES.search(line.opening)
        is_denial = is_supposed and step.claim.relation == "!="
        if is_denial and cues.CONTRADICTS.search(derivation.script.text, line.place):
            return Referral("theory", line.number, f"The check cannot argue from {_shown(line)}.")
    return None


def _undecided(derivation: Derivation) -> Referral | None:
    line = next((step.line for step in derivation.steps if step.state == State.FAULTY), None)
    if line is None:
        return None
    reason = f"The check can neither prove nor refute {_shown(line)}."
    return Referral("unconfirmed", line.number, reason)


def _has_working(script: Script) -> bool:
    """Whether it is more than one jump, and does not end by giving up."""
    claims = [line for line in script.lines if count_relations(line.text)]
    if not claims or cues.GIVES_UP.search(f"{claims[-1].opening} {claims[-1].after}"):
        return False
    steps = sum(count_relations(line.text) for line in claims)
    return len(claims) > 1 or steps >= _LEAST_WORKING or claims[0].has_reason_in_words


def _claims_every_goal(derivation: Derivation) -> bool:
    theorem, prover = derivation.prover.theorem, derivation.prover
    last_fault = derivation.script.lines[-1].fault
    if isinstance(last_fault, TooLarge) and any(step.support for step in derivation.sound):
        return True  # it may do so past the point where reading stopped
    chains: list[list[Line]] = []
    for line in (line for line in derivation.script.lines if count_relations(line.text)):
        if not chains or not re.match(RELATION, line.text.lstrip()):
            chains.append([])
        chains[-1].append(line)
    chains = [chain for chain in chains if not cues.ANNOUNCES.search(chain[0].opening)]
    lines = {line for chain in chains for line in chain}
    steps = [step for step in derivation.steps if step.line in lines and not step.fault]

    def is_claimed(goal: int, claim: Claim) -> bool:
        return (
            goal in derivation.reached
            or any(step.goal == goal for step in steps)
            or any(_may_state(derivation, chain, claim) for chain in chains)
            or derivation.goals.path(goal, steps) is not None
        )

    if all(is_claimed(number, goal.claim) for number, goal in enumerate(theorem.goals)):
        return True
    # A lone goal may be stated with a name written out as its definition.
    last = steps[-1:] if len(theorem.goals) == 1 else []
    return any(definitions_put_in(prover, derivation.page, step.claim) for step in last)


def _may_state(derivation: Derivation, chain: list[Line], goal: Claim) -> bool:
    """A chain that is not read may state a goal, if it has all of the goal's names."""
    if any(x.fault or x.lack or x.is_aside or x in derivation.unchecked for x in chain):
        text = " ".join(line.text for line in chain)
        return _names(text, derivation.prover.theorem.vocabulary) >= goal.names()
    ends = (*chain[0].chain.members[:1], *chain[-1].chain.members[-1:])
    return {*map(outline, ends)} == {*map(outline, goal.sides)}


def _is_shown_wrong(derivation: Derivation) -> bool:
    if any(x.fault and x.fault.problem not in _UNREADABLE for x in derivation.script.lines):
        return True
    for step in derivation.steps:
        if step.state != State.FAULTY or _may_be_misread(derivation, step):
            continue
        if step.fault is None:
            example = refute(derivation.prover, derivation.compiled.examples, step.claim)
            if example or derivation.readings.is_refuted(step.claim):
                return True
        elif step.fault.problem not in (*_UNREADABLE, Problem.UNSHOWN):
            return True
    return False


def _may_be_misread(derivation: Derivation, step: Step) -> bool:
    """Whether a step that fails may rest on a supposition that was not followed, or has a letter
    that was taken for a number in a proof by differentials or limits.
    """
    text, lines = derivation.script.text, derivation.script.lines
    if any(name[0] == FREE for name in step.claim.names()) and cues.OTHER_THEORY.search(text):
        return True
    before = lines[: lines.index(step.line)]
    is_supposed = any(
        (line.is_aside or line.chain.relations == ["!="]) and cues.SUPPOSES.search(line.opening)
        for line in before
    )
    return is_supposed and cues.CONTRADICTS.search(text, step.line.place) is not None


def _is_foreign(line: Line, vocabulary: Vocabulary) -> bool:
    """Whether a line is passed over for speaking of objects that the checker does not have.

    A general rule, which has a letter of its own on both sides, is judged elsewhere.
    """
    if not line.is_aside or line.is_remark:
        return False
    if not line.rule_letters:  # it may be mere words, as in "estimate = truth + noise"
        is_formula = _names(line.text, vocabulary) or _PRIMED_CALL.match(line.text)
        return bool(is_formula) and "=" in re.sub("[<>]=", "", line.text)
    sides = [spelling(side) for side in re.split(RELATION, line.text)]
    return not any(all(letter in side for side in sides) for letter in line.rule_letters)


def _names(text: str, vocabulary: Vocabulary) -> set[str]:
    """Those of the exercise's names that a formula has, whether or not it can be parsed."""
    found: set[str] = set()
    for word in re.findall(WORD, text):
        found.update([own] if (own := vocabulary.exact(word)) else vocabulary.resolve(word) or ())
    return found & vocabulary.latex.keys()


def _shown(line: Line) -> str:
    text = "".join(c for c in " ".join(line.text.split()) if c.isprintable() and c != "`")
    return (
        f"line {line.number} (`{text}`)"
        if len(text) <= 40 and "{" not in text
        else f"line {line.number}"
    )
