"""Catches a false rule that is quoted in letters of its own, such as `(AB)' = A'B'`."""

import re
from typing import Any, NamedTuple

from linlab.proofs import memory
from linlab.proofs.algebra.inequalities import claim_follows
from linlab.proofs.checking.compiled_theorem import CompiledTheorem
from linlab.proofs.faults import Fault
from linlab.proofs.numeric.refutation import refute
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.functions import FUNCTIONS
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.names import spelling
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_CHANCE = re.compile(r"\b(?:E|Var|Cov|Corr)\b")
_DEPENDS_ON_RANGE = re.compile(r"sqrt|abs|[√|<>≤≥]|1/2|\.5")
_FUNCTION = re.compile("|".join(word for f in FUNCTIONS.values() for word in f.spellings))
_SYMBOL = re.compile(r"[A-Za-z](?:_\{?\w\}?)?")
_LONE_LETTER = re.compile(r"\b(?!E\b|I\b)[A-Za-z]\b")
_CALLED = re.compile(rf"(?:E|Var|Cov|\b(?i:{_FUNCTION.pattern})) ?(?=[(\[])|\^T|\bI\b")
_OWN_LETTER = re.compile(r"epsilon|eps|sigma|lambda|[A-Za-z]")
_NUMBERS = ("sigma", "lambda")
_BUDGET = 20_000
_MAX_LENGTH = 120
_BLANK: dict[str, Any] = {
    "title": "",
    "limit": 1,
    **{key: [] for key in ("scalars", "random", "independent", "laws", "assume", "invertible")},
    **{key: {} for key in ("sequences", "matrices", "notation", "facts", "latex")},
}


class Rule(NamedTuple):
    text: str
    letters: frozenset[str]
    condition: str = ""  # as in "if a < b, then"
    is_positive: bool = False  # the words say that it is meant for positive numbers
    is_universal: bool = False  # they say that it holds for all, and set no condition


def rule_in(line: Line, lines: list[Line]) -> Rule | None:
    """The rule that a line states, unless it has a condition that cannot be read."""
    if _is_naming(line):
        return None
    if cues.FOR_ANY.search(line.words[-50:]) and not re.search(r"\w", line.after.split(".")[0]):
        letters = line.rule_letters or frozenset(_LONE_LETTER.findall(line.text))
        return Rule(line.text, letters, is_universal=True)
    place = lines.index(line)
    if not line.rule_letters:
        return None
    before = lines[place - 1] if place and lines[place - 1].rule_letters else None
    beside = [o for o in lines if o.sentence == line.sentence and o is not line and o is not before]
    said = " ".join([line.around, *(other.text for other in beside if other.rule_letters)])
    if before and _is_condition(before, line):
        is_positive = bool(cues.POSITIVE.search(said.replace("=>", "")))
        letters = line.rule_letters | before.rule_letters
        return None if is_positive else Rule(line.text, letters, before.text)
    if cues.CONDITIONAL.search(line.opening):
        return None
    nearby = [other.text for other in (*beside, before) if other]
    is_positive = bool(cues.POSITIVE.search(" ".join([line.around, *nearby])))
    is_universal = bool(cues.FOR_ALL.match(line.after)) and not is_positive
    return Rule(line.text, line.rule_letters, "", is_positive, is_universal)


def _is_naming(line: Line) -> bool:
    """As `W_1 = W` is, which sets one symbol to another."""
    return all(_SYMBOL.fullmatch(side.strip()) for side in line.text.split("="))


def _is_condition(first: Line, second: Line) -> bool:
    if "=" in re.sub("[<>]=", "", first.text):
        return False
    if cues.THEN.match(second.words):
        return bool(cues.IF.search(first.words))
    return first.leads and bool(re.fullmatch(r"\W*(?:⇒|⟹|(?<!<)=+>|implies)\W*", second.words))


@memory.cached
def is_false(rule: Rule, of_matrices: bool, *independent: str) -> bool:
    """Whether the rule fails for some numbers at which it is defined; or, if `of_matrices`, for
    invertible matrices.

    A rule about one matrix may have conditions in words, and is not judged. Nor is one about
    chance, unless it is universal, or has one operator and one random name: a capital, or an
    `independent` one.
    """
    if (own := _in_known_notation(rule, of_matrices)) is None:
        return False
    rule, text = own, own.text
    sequences = sorted(f"{letter[:-1]}_i" for letter in rule.letters if letter[1:] == "i")
    singles = sorted(letter for letter in rule.letters if letter[1:] != "i" and letter != "n")
    matrices = [letter for letter in singles if of_matrices and letter.isupper()]
    numbers = [letter for letter in singles if letter not in matrices]
    if len(text + rule.condition) > _MAX_LENGTH or (of_matrices and (len(matrices) < 2 or numbers)):
        return False
    if re.search(r"[\^*]\W*(?:[3-9]|\d\d)", f"{text} {rule.condition}"):
        return False
    random: list[str] = []
    if any(operators := [set(_CHANCE.findall(side)) for side in text.split("=")]):
        sequences += [name for name in independent if name in text]
        random = [name for name in numbers + sequences if name[0].isupper() or name in independent]
        is_plain = len(random) == 1 and len(set().union(*operators)) == 1
        if not random or not all(operators) or not (is_plain or rule.is_universal):
            return False
    spec = _BLANK | {
        "scalars": [name for name in numbers if name not in random],
        "sequences": {"n": sequences} if sequences else {},
        "random": random,
        "independent": [name for name in random if name in sequences],
        "matrices": dict.fromkeys(matrices, ("n", "n")),
        "invertible": matrices,
        "goals": [text],
    }
    fixed = [name for name in numbers + sequences if name not in random]
    if _is_only_a_condition(rule, fixed) and not random:
        # It is false only if no number meets it, as with exp(a) < 0.
        ranges = [
            own.format(*fixed) for own in ("0 < {} < 1", "{} > 1", "{} < 0") if len(fixed) == 1
        ]
        is_plain = bool(re.fullmatch(r"[-\w.\s<>=≤≥]+|.*(?<![<>!])=.*", text))
        return bool(ranges) and not is_plain and all(_fails(spec | {"assume": [r]}) for r in ranges)
    return any(_fails(spec | setting) for setting in _settings(rule, fixed))


@memory.cached
def may_be_false(rule: Rule, of_matrices: bool) -> bool:
    """Whether a rule about matrices or chance, which words may limit, does not hold in general.

    Among matrices, a small letter is a column and a capital is square and invertible.
    """
    own = _in_known_notation(rule, of_matrices)
    if own is None or rule.condition or not (of_matrices or _CHANCE.search(own.text)):
        return False
    if len(own.text) > _MAX_LENGTH or re.search(r"[_∂∇Σ]|rank", own.text):
        return False
    letters = sorted(set(_OWN_LETTER.findall(_CALLED.sub(" ", own.text))))
    capitals = [letter for letter in letters if letter[0].isupper()]
    small = [letter for letter in letters if letter not in capitals]
    if not capitals:
        return False
    if not of_matrices:
        return not _holds(_BLANK | {"scalars": small, "random": capitals, "goals": [own.text]})
    shapes = dict.fromkeys(capitals, ("n", "n")) | dict.fromkeys(small, ("n", 1))
    shapes = {name: shape for name, shape in shapes.items() if name not in _NUMBERS}
    random = [name for name in small if name in shapes and name not in "abc"]
    spec = {"matrices": shapes, "invertible": capitals, "goals": [own.text]}
    spec |= {"scalars": [name for name in small if name in _NUMBERS]}
    return not _holds(_BLANK | spec | {"random": random if _CHANCE.search(own.text) else []})


def _holds(spec: dict[str, Any]) -> bool:
    try:
        theorem = ParsedTheorem(spec)
        return claim_follows(
            CompiledTheorem(theorem, _BUDGET).prover(_BUDGET), theorem.goals[0].claim
        )
    except (ValueError, Fault):
        return False


def _in_known_notation(rule: Rule, of_matrices: bool) -> Rule | None:
    """The rule with `V(...)` as a variance. None if it has a derivative or an unknown function."""
    called = {
        letter
        for letter in rule.letters
        if rule.text.count(letter) == len(re.findall(rf"{letter} ?[(\[]", rule.text)) > 1
    }
    if called - {"V"} or (not of_matrices and re.search(r"[a-z)²]['′]", rule.text)):
        return None
    text = re.sub(r"V ?(?=[(\[])", " Var", rule.text) if called else rule.text
    return rule._replace(text=text, letters=rule.letters - called)


def _is_only_a_condition(rule: Rule, names: list[str]) -> bool:
    """As `a^2 < b` is: it has no letter on both sides, and is not said to hold for all."""
    if rule.condition or rule.is_universal or not names:
        return False
    sides = re.split("[<>≤≥≠!]?=|[<>≤≥≠]", _FUNCTION.sub(" ", rule.text))
    letters = (name.partition("_")[0] for name in names)
    return not any(sum(letter in spelling(side) for side in sides) > 1 for letter in letters)


def _settings(rule: Rule, names: list[str]) -> list[dict[str, Any]]:
    """The assumptions and facts under which a rule about these numbers is tried."""
    if rule.condition:
        return [{"assume": [rule.condition]}]
    ranges = [[f"{name} > 1" for name in names]]
    if names and _DEPENDS_ON_RANGE.search(rule.text):
        ranges.append([f"0 < {name} < 1" for name in names])
        if not rule.is_positive:
            ranges += [[f"{name} < 0" for name in names], [f"{names[0]} < 0", *ranges[0][1:]]]
    at_zero = [{"facts": {"zero": [f"{name} = 0" for name in names]}}]
    return [*({"assume": own} for own in ranges), *(at_zero if rule.is_universal and names else ())]


def _fails(spec: dict[str, Any]) -> bool:
    """Whether a theorem's goal is defined, and false in an example."""
    try:
        theorem = ParsedTheorem(spec)
        compiled = CompiledTheorem(theorem, _BUDGET)
        prover, claim = compiled.prover(_BUDGET), theorem.goals[0].claim
        return not claim_follows(prover, claim) and bool(refute(prover, compiled.examples, claim))
    except (ValueError, Fault):
        return False
