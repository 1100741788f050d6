"""Reads `r = A. So r = B.` as the chain `r = A = B`, so that saying `r` again costs nothing."""

from linlab.proofs.checking.derivation import Derivation
from linlab.proofs.checking.first_steps import is_verbatim
from linlab.proofs.checking.readings import OpenChain
from linlab.proofs.checking.steps import Reasons, State, Step
from linlab.proofs.checking.unfolded_goals import asserts_unfolded_goal
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parsed_theorem import links
from linlab.proofs.syntax.tree import Claim, outline

_CHAINS_TO_RESTATE = 6


def restated_chain(derivation: Derivation, line: Line, chains: list[OpenChain]) -> OpenChain | None:
    """The earlier chain that a line which has been judged is better read as continuing."""
    step = next((step for step in derivation.steps if step.line is line), None)
    if step is None or line.fault or not _is_strained(derivation, step):
        return None
    if asserts_unfolded_goal(derivation.prover, derivation.page, step, Reasons((*step.support,))):
        return None
    (start, end), recent = step.claim.sides, chains[: -_CHAINS_TO_RESTATE - 1 : -1]
    runs = ((chain, chain.run) for chain in recent if chain.run and chain.run.claim.relation == "=")
    for chain, run in runs:
        if outline(run.claim.sides[0]) != outline(start):
            continue
        earlier = derivation.results_before(step)
        if run not in earlier or (step.state == State.FOLLOWS and not run.copies):
            continue
        link = Step(
            line, Claim((run.claim.sides[1], end)), chain.number, chain.readings + step.above
        )
        if (reasons := derivation.search.find(link, earlier)) is None:
            continue
        link.reasons = reasons
        is_plain = _is_plain(derivation, link, step.goal is not None)
        if is_plain and not derivation.is_only_asserted(link, reasons):
            return chain
    return None


def _is_strained(derivation: Derivation, step: Step) -> bool:
    """Whether an equation is too big a step, or may yet be found to do a goal's whole job."""
    is_over = step.goal is None and sum(map(len, step.reasons)) > derivation.prover.theorem.limit
    return (
        step.claim.relation == "="
        and (step.state == State.TOO_BIG or (step.state == State.FOLLOWS and is_over))
        and not any(cue.search(step.line.opening) for cue in (cues.OBVIOUS, cues.WITHHOLDS))
    )


def _is_plain(derivation: Derivation, link: Step, is_goal: bool) -> bool:
    """Whether a step puts facts in where they can be seen, or uses one that the proof quotes."""
    prover, (cited, results) = derivation.prover, link.reasons
    if is_goal and results and len(cited) + len(results) > prover.theorem.limit:
        return False
    if not derivation.page.hidden(link):
        return True
    facts = set(cited).union(*(result.support for result in results))
    if len(facts) > 1 or (is_goal and len(link.line.chain.relations) == 1):
        return False
    lines = (line for line in derivation.script.lines if not line.chain.continues)
    names = [Claim(equation).names() for equation in prover.equations(facts)]
    claims = (claim for line in lines for claim in links(line.chain))
    return any(claim.names() in names and is_verbatim(prover, claim) for claim in claims)
