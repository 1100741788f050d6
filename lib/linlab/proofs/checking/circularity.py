"""Finds a proof that leans on its goal, where only its words show that it does.

Such a proof's formulas may all follow from the facts, by a way that the student did not take.
"""

import re

from linlab.proofs import memory
from linlab.proofs.checking.steps import Step, rests_on
from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lines import SENTENCE_END, Line
from linlab.proofs.syntax.tree import Claim, outline

_UNDONE = re.compile(r"\s*(?:expit|sigmoid)[\s({\[]*(?:log|ln)", re.IGNORECASE)
_FORMULA = "§"
_IS = r"\b(?:is|are|est|sont|ist|sind|es|son|è|sono)\s+(?:\w+\s+){0,2}"
# Goals that have a name in words: the form of the goal, and how it is said. `#` is its subject.
_IN_WORDS = {
    r"(\w+)'\s*\w+ = 0": rf"{_IS}(?:orth?ogon|perpendi|senkrecht)|(?:by|par) orthogonalit",
    r"(\w+)' = \1": rf"\b#\W+{_IS}s[yi]mm?[eé]tri",
    r"(\w+)[ *]\1 = \1": rf"\b#\W+{_IS}(?:idempoten|pro[jy]e[ck])",
    r"E\((\w+)\) = [\w^]+": rf"{_IS}(?:unbiased|sans biais|erwartungstreu|insesgad)|without bias"
    r"|\ban\W+unbiased estimator",
    r"(rho)\^2 <= 1": r"corr[eé]lations?\s+(?:\w+\s+){0,2}(?:exceed|between|at most|bounded|entre)",
    r"(OR) = .*": r"multiplies the odds|multiplie la cote|odds (?:are|get) multiplied",
}


def assumed_goal() -> Fault:
    message = "This assumes the goal. Start from the facts, or from one side of the goal."
    return Fault(Problem.CIRCULAR, message)


def puts_in(claim: Claim, goal: Claim) -> bool:
    """Whether a claim does nothing but put a goal's formula for its name, as `1 - p = 1 - ...`."""
    (before, after), (name, formula) = claim.sides, goal.sides
    return (
        claim.relation == goal.relation == "="
        and name.op == "name"
        and bool(formula.args)
        and before.meaning().op == "add"  # a common factor may be about to cancel
        and name.text in before.names()
        and outline(before.replaced(name.text, formula)) == outline(after)
    )


def quotes_the_inverse(step: Step, goal: Claim) -> bool:
    """Whether a step takes `expit(logit(p))` for p, where the goal is to solve for p."""
    name, other = sorted(step.claim.sides, key=lambda side: bool(side.meaning().args))
    is_solved_for = name.op == goal.sides[0].op == "name" and name.text == goal.sides[0].text
    return is_solved_for and bool(_UNDONE.match(step.line.text[other.start : other.end]))


def is_given_as_reason(line: Line) -> bool:
    """As in "since X'e = 0, ...", where the formula is offered as something known."""
    return bool(cues.INVOKES.search(line.words[-80:])) and not is_explained(line)


def leaves_open(line: Line, lines: list[Line]) -> bool:
    """As "I cannot get" does before a goal, or "it remains to show" with nothing after it."""
    is_last = (
        line is lines[-1] and len(line.chain.relations) == 1 and not re.search(r"\w", line.after)
    )
    return bool(
        cues.STUCK.search(line.opening) or (is_last and cues.DEFERS.search(line.words[-60:]))
    )


def is_explained(line: Line) -> bool:
    """Whether a reason is said to follow, as after a colon or "indeed"."""
    return bool(re.match(r"\W*:", line.after) or cues.BECAUSE.search(line.after[:20]))


def drawn_from(goal: Step, later: list[Step]) -> list[Step]:
    """The steps that the student draws, one from another, from a goal that is not yet proved."""
    is_announced = cues.ANNOUNCES.search(goal.line.opening) is not None
    is_inferred = cues.DRAWS.search(goal.line.opening)
    drawn: list[Step] = []
    line, is_wordless = goal.line, False
    is_drawn: object
    for step in later:
        if step.line is not line and not step.line.chain.continues:
            words = step.line.words
            has_no_words = not re.search(r"\w", words)
            if cues.EQUIVALENT.search(words) or cues.ANNOUNCES.search(words):
                break
            if drawn:
                is_drawn = cues.SO.match(words) or cues.GOES_ON.match(words)
                is_drawn = is_drawn or (is_wordless and has_no_words)
            else:
                # A goal with no word of announcement may still be a heading.
                is_drawn = cues.SO.match(words) or cues.OPERATES.match(words)
                is_drawn = is_drawn or (is_inferred and cues.EXPANDS.match(words))
                is_drawn = not is_announced and (is_drawn or goal in rests_on([step]))
                is_wordless = has_no_words or "these" in words
            if not (is_drawn or cues.IMPLIES.match(words)):
                break
        line = step.line
        if step.chain != goal.chain:
            drawn.append(step)
    return drawn


@memory.cached
def _in_words(goal: str) -> list[re.Pattern[str]]:
    subjects = [(re.fullmatch(form, goal), words) for form, words in _IN_WORDS.items()]
    return [re.compile(words.replace("#", s[1]), re.IGNORECASE) for s, words in subjects if s]


def concludes_in_words(line: Line, goal: str) -> bool:
    """As in "..., so H is symmetric", in a line's sentence or the next, if that is the goal."""
    before = SENTENCE_END.split(line.words[-300:])[-1]
    for words in _in_words(goal):
        for sentence in [before, *SENTENCE_END.split(line.after)[:2]]:
            if (said := words.search(sentence)) and cues.DRAWS.search(sentence[: said.start()]):
                doubts = (cues.LEAVES_OPEN, cues.ANNOUNCES, cues.WITHHOLDS, cues.OBVIOUS)
                return not any(cue.search(sentence) for cue in doubts)
    return False


def argues_from(line: Line, goal: str) -> bool:
    """As in "the residuals are orthogonal to X, so ...", around a line, if that is the goal."""
    if cues.BY_THE_GOAL.search(line.opening):
        return True
    for words in _in_words(goal):
        opening = SENTENCE_END.split(line.words[-300:])[-1]
        sentence = f"{opening} {_FORMULA} {SENTENCE_END.split(line.after)[0]}"
        if said := words.search(sentence):
            if cues.ANNOUNCES.search(sentence) or cues.EQUIVALENT.search(sentence):
                return False
            before, after = sentence[: said.start()], sentence[said.end() :]
            is_reason = said[0].lower().startswith(("by", "par")) or cues.SINCE.search(before)
            return bool(is_reason or cues.THEREFORE.search(after.rpartition(_FORMULA)[0]))
    return False
