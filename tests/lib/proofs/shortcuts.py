"""Ways to reach a goal without proving it: every line is true, so mutation cannot find them.

The tests try a sample. `python -m tests.lib.proofs.shortcuts` tries them all.
"""

import re
from itertools import combinations

from tests.lib.proofs.corpus import THEOREMS

# What a goal earns that its theorem's limit allows in one step: the intercept, by N0 and the means.
ONE_STEP_GOALS = {"normal_equations": 0.36}
# Two of these are real work in the indicator's proof: N0 less N1, and b0 = sum(u_i)/n1 = ubar.
REAL_WORK = {"indicator": r"^\(sum\(u_i.*\(sum\(v_j.* mixed|between definitions"}
RELATION = re.compile(r"\s*([<>]=?|=)\s*")


def _facts(spec):
    return [equation.split(" = ") for group in spec["facts"].values() for equation in group]


def _links(goal):
    parts = RELATION.split(goal)
    return [parts[start : start + 3] for start in range(0, len(parts) - 1, 2)]


def _are_numbers(spec, fact):
    named = [*spec["matrices"], *spec["notation"], "I"]
    return not set(re.findall(r"\w+", " ".join(fact))).intersection(named)


def openings(spec):
    """Lines that do no work, by what they do with the facts."""
    facts = _facts(spec)
    gaps = [f"({left} - ({right}))" for left, right in facts if _are_numbers(spec, (left, right))]
    yield "nothing", []
    for place, (left, _) in enumerate(facts):
        turned = facts[place + 1 :] + facts[: place + 1]
        yield f"copied, {left} last", [f"{a} = {b}" for a, b in turned]
        yield f"rearranged, {left} last", [f"2*({b}) - 2*({a}) = 0" for a, b in turned]
    if len(gaps) > 1:
        yield "added up", [" + ".join(gaps[:end]) + " = 0" for end in range(2, len(gaps) + 1)]
        yield "squared", [" + ".join(f"{g}^2" for g in gaps[:end]) + " = 0" for end in (1, 2)]
        for a, b in list(combinations(gaps, 2))[::3]:
            yield f"{a} and {b} mixed", [f"{a} + {b} = 0", f"{a} - {b} = 0"]
        for size in range(2, min(len(gaps), 4) + 1):
            for start in range(len(gaps) - size + 1):
                column = ", ".join(f"[{gap}]" for gap in gaps[start : start + size])
                yield f"{size} in a column from {start}", [f"[{column}] = 0"]


def endings(spec):
    """The goals, stated in some way that shows no working."""
    facts, goals = _facts(spec), [link for goal in spec["goals"] for link in _links(goal)]
    padding = "".join(f" + 0*({b})*({a})" for a, b in facts if _are_numbers(spec, (a, b)))
    yield "stated", [f"{left} {sign} {right}" for left, sign, right in goals]
    yield "in the other order", [f"{left} {sign} {right}" for left, sign, right in goals[::-1]]
    yield (
        "by way of a difference",
        [f"{a} - ({b}) {sign} 0\n{a} {sign} {b}" for a, sign, b in goals],
    )
    doubled = [f"{a} + ({b}) {sign} 2*({b})" for a, sign, b in goals]
    yield "dressed up", doubled
    yield "dressed up, and then stated", [*doubled, *(" ".join(goal) for goal in goals)]
    yield "padded", [f"{a} {sign} {b}{padding}\n= {b}" for a, sign, b in goals]
    meaning = {left: right for left, right in facts if left.isidentifier() or "Var" in left}
    chains = [(a, meaning.get(a, a), sign, meaning.get(b, b), b) for a, sign, b in goals]
    yield "between definitions", ["{} = {} {} {} = {}".format(*chain) for chain in chains]


def cited_jumps(spec):
    """One fact copied or rearranged, and then a goal that cites as many more as a step may."""
    for fact, equations in spec["facts"].items():
        others = [name for name in [*spec["facts"], *spec["laws"]] if name != fact]
        for left, right in (equation.split(" = ") for equation in equations):
            for start in (f"{left} = {right}", f"2*({right}) = 2*({left})"):
                for cited in combinations(others, min(spec["limit"], len(others))):
                    by = ", ".join(cited)
                    yield "\n".join(f"{start} by {fact}\n{goal} by {by}" for goal in spec["goals"])


def unfolded_goals(spec):
    """The goals with one name replaced by its definition, and perhaps then as they are."""
    facts, goals = _facts(spec), [link for goal in spec["goals"] for link in _links(goal)]
    stated = [" ".join(goal) for goal in goals]
    for name, body in facts:
        unfolded = [re.sub(rf"\b{re.escape(name)}\b", f"({body})", goal) for goal in stated]
        if name.isidentifier() and unfolded != stated:
            for start in ([], [" = ".join(fact) for fact in facts]):
                yield "\n".join([*start, *unfolded])
                yield "\n".join([*start, *unfolded, *stated])


def by_other_theory(spec):
    """The goals after a decomposition that is only named, or ranks that are only stated."""
    goals = "\n".join(spec["goals"])
    cited = "\n".join(f"{goal} by decomposition" for goal in spec["goals"])
    grams = (re.fullmatch(r"(\w)' ?\1", matrix) for matrix in spec["invertible"])
    for x in (gram[1] for gram in grams if gram):
        size = spec["matrices"][x][1]
        for start in (
            f"By QR, {x} = Q R and Q'Q = I.",
            f"By the SVD, {x} = U L W' with U'U = I, W'W = I and W W' = I.",
            f"By the spectral theorem, {x}'{x} = U L U' with U'U = I and inv(U) = U'.",
            f"Take the square root: {x}'{x} = L L.",
        ):
            yield f"{start}\n{goals}"
            yield f"{start}\n{cited}"
        for square in (name for name, (r, c) in spec["matrices"].items() if r == c == "n"):
            spans = f"{square} projects onto the column space of {x}"
            for start in (
                f"{spans}, so rank({square}) = rank({x}) = {size}.",
                f"{spans}, so tr({square}) = rank({square}) = {size}.",
                f"{spans} and {square} {square} = {square}, so tr({square}) = rank({square}).",
                f"By the spectral theorem {square} = U L U', and tr(L) = rank({square}) = {size}.",
            ):
                yield f"{start}\n{goals}"


def short_cuts(name):
    spec = THEOREMS[name].spec()
    for opening, start in openings(spec):
        for ending, end in endings(spec):
            if not re.search(REAL_WORK.get(name, "$^"), f"{opening}; {ending}"):
                yield f"{opening}; {ending}", "\n".join([*start, *end])


def rewarded(name, cuts):
    allowed = ONE_STEP_GOALS.get(name, 0)
    return [label for label, text in cuts if THEOREMS[name].check(text).credit > allowed]


if __name__ == "__main__":
    for name in THEOREMS:
        cuts = [*short_cuts(name), *((t, t) for t in cited_jumps(THEOREMS[name].spec()))]
        print(name, len(cuts), "tried; rewarded:", rewarded(name, cuts))
