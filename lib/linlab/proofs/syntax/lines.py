"""A formula of a proof, with the words around it."""

import re
from dataclasses import dataclass, field

from linlab.proofs import memory
from linlab.proofs.faults import Fault
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lexer import RELATION, SIGMA
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.side_claims import SideClaim
from linlab.proofs.syntax.tree import Node

_LEAD_IN_WORDS = 10
SENTENCE_END = re.compile(r"[.!?](?=[\s\ue000-\ue005]|$)|\n\s*\n")
_SIGMA_OR_RELATION = re.compile(rf"{SIGMA}|(?P<relation>{RELATION})")


@dataclass(eq=False)
class Line:
    """One formula. `number` is the line of the text on which it starts.

    `words` is the text since the formula before, `opening` that since the sentence began, and
    `after` that up to the next formula.
    `rereadings` are its other parses, where its notation is in doubt.
    """

    number: int
    text: str
    leads: bool = True
    bracketed: bool = False
    typed: str = ""  # the rows of the student's text that it stands in
    place: int = 0  # where it starts, in the text as it was read
    words: str = ""
    opening: str = ""
    after: str = ""
    link: str | None = None  # the words before it, if they say that something equals it
    sentence: int = 0
    chain: Chain = field(default_factory=lambda: Chain(False, [], []))
    rereadings: list[Chain] = field(default_factory=list)
    label: str | None = None
    cites: list[str] = field(default_factory=list)
    defines: str | None = None  # an abbreviation for the first member
    # For each letter that is taken as a variable, its fault should it be no such thing.
    variables: list[Fault] = field(default_factory=list)
    is_aside: bool = False  # it is about other quantities, and is not used
    rule_letters: frozenset[str] = frozenset()  # the letters that it has for them
    is_remark: bool = False  # it has ∈, ≈ or the like, and is a fault only if shown to be false
    denied: Chain | None = None  # for `x ∉ (a, b)`, the inequalities that it denies
    choices: list[Node] = field(default_factory=list)  # for `x ∈ {a, b}`: x, a and b
    is_outright: bool = False  # a remark that no words before it limit
    is_implied: bool = False  # its relation is said in words, not written
    is_signed: bool = False  # one half of a formula with ±
    fault: Fault | None = None
    lack: Fault | None = None  # notation that cannot be read: a fault if the proof falls short
    side_claim: SideClaim | None = None  # what can be read of it
    is_unconfirmed: bool = False  # a remark that may be false, for all that the checker can tell

    @property
    def has_condition(self) -> bool:
        """Whether the next formula is said to be the condition for this one."""
        is_joined = cues.PROVIDED.match(self.after) or re.fullmatch(
            r"\W*(?:⇔|⟺|<=+>)\W*", self.after
        )
        return bool(is_joined) and not SENTENCE_END.search(self.after)

    @property
    def has_reason_in_words(self) -> bool:
        """Whether more than a lead-in comes before it, and does not wave it through."""
        is_long = len(re.findall(r"[^\W\d_]{2,}", self.words)) > _LEAD_IN_WORDS
        return is_long and not any(c.search(self.words) for c in (cues.OBVIOUS, cues.WITHHOLDS))

    @property
    def around(self) -> str:
        """The words of its sentence, up to the next formula."""
        return f"{self.opening} {SENTENCE_END.split(self.after)[0]}"


@memory.cached
def count_relations(text: str) -> int:
    return sum(match["relation"] is not None for match in _SIGMA_OR_RELATION.finditer(text))


def first_member(text: str) -> str:
    relations = (m for m in _SIGMA_OR_RELATION.finditer(text) if m["relation"])
    return next((text[: m.start()].rstrip() for m in relations), text)
