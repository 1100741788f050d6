"""A theorem's definition, parsed."""

import re
from collections.abc import Mapping
from itertools import combinations, combinations_with_replacement, pairwise
from typing import Any, NamedTuple

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.syntax.derivatives import with_derivatives
from linlab.proofs.syntax.latex_input import MARKERS, plain
from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.names import Vocabulary, spelling
from linlab.proofs.syntax.parser import Chain, parse
from linlab.proofs.syntax.tree import Claim, Equation, Node

LAWS = ("linearity", "transpose", "inverse", "cyclic")
_ONE_WORD = re.compile(rf" *(?>{WORD}) *(?:\^\{{?2\}}? *)?")


class Written(NamedTuple):
    """A claim as the author typed it."""

    text: str
    claim: Claim

    @property
    def equation(self) -> Equation:
        return self.claim.sides


def links(chain: Chain) -> list[Claim]:
    """The claims in a chain such as `-1 < rho < 1`."""
    pairs = zip(pairwise(chain.members), chain.relations, strict=True)
    return [Claim(sides, relation) for sides, relation in pairs]


class ParsedTheorem:
    """Raises ValueError, with the cause, on a definition that cannot be read."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.spec = spec
        self.title: str = spec["title"]
        self.limit: int = spec["limit"]
        self.laws: list[str] = spec["laws"]
        self.shapes = {name: (rows, columns) for name, (rows, columns) in spec["matrices"].items()}
        self.counts = {_index(names)[-1]: count for count, names in spec["sequences"].items()}
        index_of = {name: _index(names) for names in spec["sequences"].values() for name in names}
        self.independent: list[str] = spec.get("independent", [])
        self.functions: dict[str, list[str]] = spec.get("functions", {})
        names = [
            *spec["scalars"],
            *(n for n in self.counts.values() if n not in index_of),
            *index_of,
            *self.shapes,
        ]
        names += [*spec["notation"], *(["I"] if self.shapes else [])]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"Declared twice: {', '.join(sorted(twice))}.")
        names += [name for name in spec["random"] if name not in names]
        for first, second in combinations(names, 2):
            if spelling(first) == spelling(second):
                raise ValueError(f"`{first}` and `{second}` are typed alike. Rename one of them.")
        self.sizes = [*dict.fromkeys(n for shape in self.shapes.values() for n in shape if n != 1)]
        # `I_n` is the identity of that size, unless the theorem has its own use for the name.
        taken = set(map(spelling, names))
        self.identities = {f"I_{size}": size for size in self.sizes if f"I{size}" not in taken}
        names += self.identities
        self.vocabulary = Vocabulary(
            names, spec["latex"], index_of, spec["random"], self.counts, self.functions
        )
        self.notation = {name: self._expression(text) for name, text in spec["notation"].items()}
        self.facts = {name: list(map(self._equation, eqs)) for name, eqs in spec["facts"].items()}
        self.goals = [goal for text in spec["goals"] for goal in self._goals(text)]
        self.assumptions = [self._assumption(text) for text in spec["assume"]]
        self.invertible = [self._expression(text) for text in spec["invertible"]]
        self.citable = [*self.facts, *self.laws]
        # The facts that set a derivative, which hold at one point only.
        self.facts_at_point = [
            name
            for name, group in self.facts.items()
            if any(written.equation[0].op == "diff" for written in group)
        ]
        self.citable_everywhere = [n for n in self.citable if n not in self.facts_at_point]
        defining = [(w.equation[0].text, f) for f, group in self.facts.items() for w in group]
        # `by xbar` cites the one fact that defines xbar.
        self.fact_defining = {
            name: fact for name, fact in defining if [n for n, _ in defining].count(name) == 1
        }
        self.proves_inequality = any(goal.claim.relation != "=" for goal in self.goals)
        self.written = [*(w for group in self.facts.values() for w in group), *self.goals]
        sides = [*self.notation.values(), *(side for w in self.written for side in w.equation)]
        self.operations = {node.op for side in sides for node in side.walk()}
        # Named matrices are written out entry by entry only where the theorem itself does so.
        self.explicit = bool(self.operations & {"matrix", "rows"})
        self.abstract = bool(self.shapes) and not self.explicit
        self.vocabulary.shapes = self.shapes if self.abstract else {}
        self.vocabulary.notation = frozenset(self.notation)
        equations = (w.equation for group in self.facts.values() for w in group)
        self.vocabulary.definitions = self.notation | {
            name.text: body
            for name, body in equations
            if name.op == "name" and name.text in self.fact_defining
        }
        for name, body in (written.equation for written in self.written):
            is_entry = self.abstract and spec["latex"].get(name.text, "").endswith("_{ii}")
            if is_entry and body.op == "mul" and len(body.names()) == 2:
                self.vocabulary.unit_column = body.names()[0]
        # A name that is typeset as `Corr(X, Y)`, `x'x` or `1_n` may be typed so.
        forms = {name: self._plain(form) for name, form in spec["latex"].items()}
        self.aliases = [
            (_as_spaced(form), name)
            for name, form in forms.items()
            if form.strip()
            if not (_ONE_WORD.fullmatch(form) and self.vocabulary.exact(form))
        ]
        # Other ways to write what a proof has added to the theorem, each with its plain form.
        self.respellings: list[tuple[re.Pattern[str], str]] = []
        self.definitions: dict[str, Node] = {}
        # For each fact, the derivatives of the functions that it defines.
        self.derived: dict[str, list[Equation]] = {name: [] for name in self.facts}
        self.gradients: dict[str, tuple[int | str, int | str]] = {}
        for fact, group in self.facts.items():
            for written in group:
                self._differentiate(fact, written.equation)
        self._validate(spec)

    def _differentiate(self, fact: str, equation: Equation) -> None:
        """The first equation that gives a function holds identically, unlike any other."""
        name, body = equation
        if name.op != "name" or name.text not in self.functions or name.text in self.definitions:
            return
        self.definitions[name.text] = body
        variables = self.vocabulary.variables
        for order in (1, 2):
            for chosen in combinations_with_replacement(variables, order):
                if len({variable in self.shapes for variable in chosen}) > 1:
                    continue  # by a column and by a number
                left, right, symbol = name, body, name.text
                for variable in chosen:
                    left, right = (Node("diff", (side,), text=variable) for side in (left, right))
                    symbol = derivative_name(symbol, variable)
                self.derived[fact].append((left, right))
                if chosen[0] in self.shapes:
                    size = self.shapes[chosen[0]][0]
                    self.gradients[symbol] = (size, 1 if order == 1 else size)

    def in_terms_of(self, tree: Node, function: str) -> Node:
        """The tree with each other function written out, if it is defined through this one."""
        for _ in self.definitions:
            for name in self.definitions.keys() & set(tree.names()) - {function}:
                if self._depends(name, function):
                    tree = tree.replaced(name, self.definitions[name].moved(tree.start, tree.end))
        others = {*self.functions, *self.vocabulary.variables} - {function}
        if others.intersection(tree.names()):
            message = f"A derivative by `{function}` needs an expression in terms of it alone."
            raise Fault(Problem.UNSUPPORTED, message)
        if tree.has("diff"):
            raise Fault(
                Problem.UNSUPPORTED, f"Work the inner derivative out before one by `{function}`."
            )
        return tree

    def _depends(self, name: str, function: str) -> bool:
        found = [name]
        for own in found:
            found += [
                n for n in self.definitions[own].names() if n in self.definitions and n not in found
            ]
        return function in found

    def _validate(self, spec: Mapping[str, Any]) -> None:
        allowed = LAWS[1:] if self.abstract else LAWS[:1]
        sides = {size for size in self.sizes if isinstance(size, str)}
        variables = self.vocabulary.variables
        numbers = set(spec["scalars"]) - set(self.functions)
        columns = [self.shapes.get(name, ())[1:] for name in variables if name not in numbers]
        is_of_column = self.abstract and columns == [(1,)]
        is_of_sequence = (
            len(self.functions) == len(variables) == 1
            and self.functions.keys() <= set(spec["scalars"])
            and len(self.vocabulary.index_of.get(variables[0], "")) == 1
            and variables[0] not in self.counts.values()
            and not self.shapes
        )
        rules = {
            "There is no goal.": self.goals,
            "Two indices go with a count that is a sequence, as y_ij does with n_i.": all(
                own[:-1] == self.vocabulary.outer_of.get(own[-1], "")
                for own in self.vocabulary.index_of.values()
            ),
            "A function needs a fact that defines it, as in `RSS = ...`.": (
                self.definitions.keys() == self.functions.keys()
            ),
            "A function's variables are fixed: numbers and at most one column, or one sequence.": (
                not self.functions.keys() & self.shapes.keys()
                and not self.vocabulary.random & {*self.functions, *variables}
                and (
                    (
                        set(variables) <= set(spec["scalars"]) - set(self.functions)
                        and not self.shapes
                    )
                    or is_of_column
                    or is_of_sequence
                    or not variables
                )
            ),
            "What is independent is a random sequence with one index.": all(
                name in self.vocabulary.random and len(self.vocabulary.index_of.get(name, "")) == 1
                for name in self.independent
            )
            and (not self.independent or len(self.counts) == 1),
            "Independence needs `Var` to be algebra, so it does not go with `linearity`.": (
                not (self.independent and self.laws)
            ),
            "The limit must be 1 or more.": self.limit >= 1,
            "Each count needs an index of its own.": len(self.counts) == len(spec["sequences"]),
            "With matrices known by name, `linearity` always passes as algebra: leave it out.": (
                not self.abstract or "linearity" not in self.laws
            ),
            f"The laws that fit here are: {', '.join(allowed)}.": set(self.laws) <= set(allowed),
            "A fact has the name of a law.": not set(self.facts) & set(self.laws),
            "A fact's name must be one word.": all(re.fullmatch(r"\w+", f) for f in self.facts),
            "A name is a letter followed by letters, digits or underscores.": all(
                re.fullmatch(r"[A-Za-z]\w*", name) and self.vocabulary.exact(name) == name
                for name in self.vocabulary.latex
            ),
            "Beside matrices known only by name, there can be no sequence or random scalar.": (
                not self.abstract
                or (not self.counts and self.vocabulary.random <= set(self.shapes))
            ),
            "A matrix that is written out is not random, and at most one side is a count.": (
                not self.explicit
                or (
                    sides <= set(self.counts.values())
                    and all(int in map(type, shape) for shape in self.shapes.values())
                    and not self.vocabulary.random & set(self.shapes)
                )
            ),
            "Only a matrix known by name is declared invertible; else assume det(A) != 0.": (
                self.abstract or not self.invertible
            ),
        }
        for message, holds in rules.items():
            if not holds:
                raise ValueError(message)

    def _plain(self, text: str) -> str:
        formula = plain(text, self.vocabulary.knows) if "\\" in text else text
        return re.sub(f"[{MARKERS}$]", " ", formula)

    def _chain(self, text: str) -> Chain:
        formula = self._plain(text)
        try:
            chain = parse(with_derivatives(formula, self.vocabulary), self.vocabulary)
        except Fault as fault:
            raise ValueError(f"In `{text.strip()}`: {fault.message}") from None
        if "quotient" in chain.doubts:
            message = "`a/b c` can be read in two ways. Write `a/(b*c)` or `(a/b)*c`."
            raise ValueError(f"In `{text.strip()}`: {message}")
        if "sum" in chain.doubts and re.search(r"sum\w* +\(", formula):
            # A theorem's `sum (a)^2` is the square of the sum, as `sum(a)^2` is.
            return self._chain(re.sub(r"(sum\w*) +\(", r"\1(", formula))
        return chain

    def _expression(self, text: str) -> Node:
        chain = self._chain(text)
        if chain.relations:
            raise ValueError(f"`{text}` must have no `=`.")
        return chain.members[0]

    def _equation(self, text: str) -> Written:
        chain = self._chain(text)
        if chain.continues or chain.relations != ["="]:
            raise ValueError(f"`{text}` must have one `=`.")
        return Written(text, links(chain)[0])

    def _goals(self, text: str) -> list[Written]:
        """One equation or inequality, or two for a range such as `0 <= h <= 1`."""
        chain = self._chain(text)
        if chain.continues or not chain.relations or "=" in chain.relations:
            return [self._equation(text)]
        if "!=" in chain.relations:
            raise ValueError(f"The goal `{text}` must be an equation or an inequality.")
        if len(chain.relations) == 1:
            return [Written(text, links(chain)[0])]
        return [
            Written(f"{text[a.start : a.end]} {sign} {text[b.start : b.end]}", Claim((a, b), sign))
            for (a, b), sign in links(chain)
        ]

    def _assumption(self, text: str) -> Chain:
        chain = self._chain(text)
        if chain.continues or not chain.relations or "=" in chain.relations:
            raise ValueError(f"The assumption `{text}` needs one of >, >=, <, <= and !=.")
        return chain


def derivative_name(function: str, variable: str) -> str:
    """`RSS[b0]`, and from that `RSS[b0,b1]`."""
    name, _, earlier = function.rstrip("]").partition("[")
    return f"{name}[{','.join(sorted([*filter(None, earlier.split(',')), variable]))}]"


def _index(names: list[str]) -> str:
    indices = {name.rpartition("_")[2] if "_" in name else "" for name in names}
    if len(indices) != 1 or not re.fullmatch("[a-z]{1,2}", suffix := indices.pop()):
        raise ValueError(f"Sequences of one length end in one index, as x_i and y_i do: {names}.")
    return suffix


def _as_spaced(form: str) -> re.Pattern[str]:
    """A pattern for a form with any spacing, which takes no part of a longer word."""
    signs = "".join(form.split())
    start, end = r"(?<![^\W\d])" * signs[:1].isalnum(), r"(?!\w)" * signs[-1:].isalnum()
    return re.compile(start + r"\s*".join(map(re.escape, signs)) + end)
