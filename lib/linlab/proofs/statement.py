"""A theorem's definition, parsed."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from linlab.proofs.faults import Fault
from linlab.proofs.names import Vocabulary
from linlab.proofs.parser import parse
from linlab.proofs.tree import Equation, Node

LAWS = ("linearity", "transpose", "inverse")
_RELATION = re.compile(r"(>=|<=|!=|>|<)")


class Written(NamedTuple):
    """An equation as the author typed it."""

    text: str
    equation: Equation


class Assumption(NamedTuple):
    """Members with a relation between each two, as in `-1 < rho < 1`."""

    members: list[Node]
    relations: list[str]

    def comparisons(self) -> list[tuple[Node, str, Node]]:
        pairs = zip(pairwise(self.members), self.relations, strict=True)
        return [(left, relation, right) for (left, right), relation in pairs]


class Statement:
    """Raises ValueError, with the cause, on a definition that cannot be read."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.title: str = spec["title"]
        self.limit: int = spec["limit"]
        self.laws: list[str] = spec["laws"]
        self.shapes = {name: (rows, columns) for name, (rows, columns) in spec["matrices"].items()}
        self.counts = {_index(names): count for count, names in spec["sequences"].items()}
        index_of = {name: _index(names) for names in spec["sequences"].values() for name in names}
        names = [*spec["scalars"], *self.counts.values(), *index_of, *self.shapes]
        names += [*spec["notation"], *(["I"] if self.shapes else [])]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"Declared twice: {', '.join(sorted(twice))}.")
        names += [name for name in spec["random"] if name not in names]
        self.vocabulary = Vocabulary(names, spec["latex"], index_of, spec["random"])
        self.notation = {name: self._expression(text) for name, text in spec["notation"].items()}
        self.facts = {name: list(map(self._equation, eqs)) for name, eqs in spec["facts"].items()}
        self.goals = [self._equation(text) for text in spec["goals"]]
        self.assumptions = [self._assumption(text) for text in spec["assume"]]
        self.invertible = [self._expression(text) for text in spec["invertible"]]
        self.citable = [*self.facts, *self.laws]
        defining = [(w.equation[0].text, f) for f, group in self.facts.items() for w in group]
        # `by xbar` cites the one fact that defines xbar.
        self.fact_defining = {
            name: fact for name, fact in defining if [n for n, _ in defining].count(name) == 1
        }
        self.written = [*(w for group in self.facts.values() for w in group), *self.goals]
        sides = [*self.notation.values(), *(side for w in self.written for side in w.equation)]
        self.operations = {node.op for side in sides for node in side.walk()}
        # Matrices are written out entry by entry only where the theorem itself does so.
        self.explicit = bool(self.operations & {"matrix", "rows"})
        self.abstract = bool(self.shapes) and not self.explicit
        self._validate(spec)

    def _validate(self, spec: Mapping[str, Any]) -> None:
        allowed = LAWS[1:] if self.abstract else LAWS[:1]
        sides = {side for shape in self.shapes.values() for side in shape if isinstance(side, str)}
        rules = {
            "There is no goal.": self.goals,
            "The limit must be 1 or more.": self.limit >= 1,
            "Each count needs an index of its own.": len(self.counts) == len(spec["sequences"]),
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

    def _members(self, text: str, count: int) -> list[Node]:
        try:
            continues, members = parse(text, self.vocabulary)
        except Fault as fault:
            raise ValueError(f"In `{text.strip()}`: {fault.message}") from None
        if continues or len(members) != count:
            raise ValueError(f"`{text}` must have {'one' if count == 2 else 'no'} `=`.")
        return members

    def _expression(self, text: str) -> Node:
        return self._members(text, 1)[0]

    def _equation(self, text: str) -> Written:
        left, right = self._members(text, 2)
        return Written(text, (left, right))

    def _assumption(self, text: str) -> Assumption:
        parts = _RELATION.split(text)
        if len(parts) == 1:
            raise ValueError(f"The assumption `{text}` needs one of >, >=, <, <= and !=.")
        return Assumption([self._expression(part) for part in parts[::2]], parts[1::2])


def _index(names: list[str]) -> str:
    indices = {name[-2:] for name in names}
    if len(indices) != 1 or not re.fullmatch("_[a-z]", suffix := indices.pop()):
        raise ValueError(f"Sequences of one length end in one index, as x_i and y_i do: {names}.")
    return suffix[1]
