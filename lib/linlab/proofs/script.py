"""Reads a proof into lines, each with its label, its chain of expressions and its citations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from linlab.proofs.abbreviations import Abbreviations
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.names import nearest, spelling
from linlab.proofs.parser import parse
from linlab.proofs.statement import LAWS, Statement
from linlab.proofs.tree import Node

MAX_CHARACTERS = 20_000
MAX_LINE_LENGTH = 1_000
MAX_STEPS = 100
# Spaces and comments apart, with abbreviations written out: this bounds the work of parsing.
MAX_SYMBOLS = 8_000

# What Python makes of \beta, \frac, \rho and the like in a string that is not raw.
_ESCAPED = re.compile(r"[\a\b\f\v](?=[a-z])|\r(?=ho|ight)|\t(?=imes|op\b|ext|heta|au\b)")
_ESCAPE_LETTER = dict(zip("\a\b\f\v\r\t", "abfvrt", strict=True))
_THEREFORE = r"(?:(?:<?==?>|[⇒⇔⟹⟺∴]|(?:so|hence|thus|then|therefore|and)\b,?)\s*)?"
_OPENING = re.compile(
    r"\s*(?:(?P<item>\d{1,2})[.)]\s+)?"
    rf"(?:{_THEREFORE}\(?(?P<label>\w{{1,30}})\)?\s*:(?!=))?\s*{_THEREFORE}",
    re.IGNORECASE,
)
_BY = re.compile(r"[(\[]?(?<![\w\\])(?:by|using|from)\b", re.IGNORECASE)
_SECOND_EQUATION = re.compile(r"(?:,|and\b|so\b|⇒|(?<==)>).*=")
_ENDING = re.compile(r"\bq\.?e\.?d\.?$|[∎□]$", re.IGNORECASE)
_FILLER = re.compile(
    "and|the|of|by|algebra|expanding|simplifying|rearranging|definitions?|facts?|assumptions?"
    "|previous|above|line",
    re.IGNORECASE,
)


@dataclass
class Line:
    number: int
    text: str
    label: str | None = None
    defines: str | None = None  # an abbreviation for the first member
    continues: bool = False
    members: list[Node] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)
    fault: Fault | None = None


def read(text: str, statement: Statement) -> list[Line]:
    """The lines that hold a step. One that cannot be read carries its fault."""
    if len(text) > MAX_CHARACTERS:
        return [Line(1, text[:60], fault=TooLarge(f"it has over {MAX_CHARACTERS} characters"))]
    lines: list[Line] = []
    labels: list[str] = []
    abbreviations = Abbreviations(statement.vocabulary)
    steps = symbols = 0
    for number, source in _logical_lines(text):
        line = Line(number, source)
        lines.append(line)
        try:
            _expand(line, abbreviations)
            _fill(line, statement, labels, abbreviations)
            if line.continues and len(lines) == 1:
                message = "A line that starts with `=` continues the one above, and there is none."
                raise Fault(Problem.SYNTAX, message, source.index("="))
        except Fault as fault:
            line.fault = fault
        steps += max(1, len(line.members) + line.continues - 1)
        symbols += len("".join(line.text.split()))
        if steps > MAX_STEPS or symbols > MAX_SYMBOLS:
            excess = f"{MAX_STEPS} steps" if steps > MAX_STEPS else f"{MAX_SYMBOLS} symbols"
            line.fault = TooLarge(f"it has over {excess}")
            break
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        alone = len(line.members) == 1 and not line.continues and not line.defines
        if alone and not line.fault and not (following and following.text.startswith("=")):
            message = "This line has no `=`. Each step is an equation."
            line.fault = Fault(Problem.SYNTAX, message, len(line.text))
    return lines


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbers lines from the first that is not blank, and joins those that were wrapped."""
    text = _ESCAPED.sub(lambda match: "\\" + _ESCAPE_LETTER[match[0]], text)
    text = text.encode("utf-8", "replace").decode("utf-8")
    first, held, cited = 0, "", False
    for number, raw in enumerate(text.lstrip("\ufeff").strip().splitlines(), 1):
        source = _ENDING.sub("", raw.partition("#")[0].strip()).rstrip(" \t.;\\")
        if not source:
            continue
        unfinished = held.endswith(tuple("+-−*/=([:")) or (held[-1:] == "," and "[" in held)
        wrapped = _BY.match(source) or (source[0] in "+*/]" and not cited)
        cited = bool(_BY.search(source))
        if held and (unfinished or wrapped):
            held += " " + source
            continue
        if held:
            yield first, held
        first, held = number, source
    if held:
        yield first, held


def _expand(line: Line, abbreviations: Abbreviations) -> None:
    """Writes out the abbreviations in a line, and takes from its text any that it defines."""
    _limit_length(line, "the line is too long")
    opening = _OPENING.match(line.text)
    assert opening is not None
    by = _BY.search(line.text, opening.end())
    start, end = opening.end(), by.start() if by else len(line.text)
    equation = line.text[start:end]
    if definition := abbreviations.definition(equation, cites=bool(by)):
        line.defines, equation = definition
    line.text = line.text[:start] + abbreviations.written_out(equation) + line.text[end:]
    _limit_length(line, "the line is too long once its abbreviations are written out")


def _limit_length(line: Line, cause: str) -> None:
    if len(line.text) > MAX_LINE_LENGTH:
        line.text = line.text[:60]
        raise TooLarge(cause)


def _fill(
    line: Line, statement: Statement, labels: list[str], abbreviations: Abbreviations
) -> None:
    vocabulary, facts = statement.vocabulary, statement.citable
    opening = _OPENING.match(line.text)
    assert opening is not None
    by = _BY.search(line.text, opening.end())
    earlier = list(labels)
    line.label = opening["label"] or (None if opening["item"] in labels else opening["item"])
    if line.label in facts or line.label in labels:
        owner = "a fact" if line.label in facts else "an earlier line"
        message = f"`{line.label}` already names {owner}. Choose another label."
        if line.label in facts:
            message += f" To use the fact, end the line with `by {line.label}`."
        raise Fault(Problem.CITATION, message, opening.start("label"))
    if line.label:
        labels.append(line.label)
    equation = line.text[: by.start()] if by else line.text
    if by and not equation[opening.end() :].strip():
        raise Fault(
            Problem.SYNTAX, "Write the equation first, then `by` and the facts.", by.start()
        )
    try:
        line.continues, line.members = parse(equation.rstrip(" \t,"), vocabulary, opening.end())
    except Fault as fault:
        word = re.match(r"\w+", line.text[fault.column or 0 :])
        if fault.problem == Problem.UNKNOWN_NAME and word and word[0] in (*facts, *earlier):
            fault.message = f"`{word[0]}` is not a quantity. To cite it, write `by {word[0]}`."
        elif _starts_equation(equation, fault.column or 0):
            fault.problem, fault.message = Problem.SYNTAX, "Give each equation a line of its own."
        raise
    if line.defines and not line.continues:
        abbreviations.define(line.defines, equation[line.members[0].start : line.members[0].end])
    if by:
        for word in re.compile(r"[^\s,;+&()\[\]`'\"]+").finditer(line.text, by.end()):
            if word[0] in abbreviations and word[0] not in (*facts, *earlier):
                continue
            cited = _citation(word, statement, earlier, line.label)
            if cited and cited not in line.cites:
                line.cites.append(cited)


def _starts_equation(text: str, column: int) -> bool:
    opened = sum(map(text[:column].count, "([")) > sum(map(text[:column].count, ")]"))
    return not opened and bool(_SECOND_EQUATION.match(text, column))


def _loosely(citation: str) -> str:
    """Without letter case, underscores or a plural."""
    return spelling(citation).lower().removesuffix("s") or citation


def _citation(
    word: re.Match[str], statement: Statement, labels: list[str], own_label: str | None
) -> str | None:
    name, known = word[0], [*statement.citable, *labels]
    compares = re.search("[<>≠≤≥!]", word.string[word.pos :])
    if name in known:
        return name
    alike = [other for other in known if _loosely(other) == _loosely(name)]
    if len(alike) == 1 and name != own_label:
        return alike[0]
    quantity = statement.vocabulary.exact(name)
    if quantity in statement.fact_defining and name != own_label and not compares:
        return statement.fact_defining[quantity]
    # A law that this exercise does not list is part of algebra.
    if _FILLER.fullmatch(name) or name.lower() in LAWS:
        return None
    if name == own_label:
        message = "A line cannot cite itself."
    elif name in ("=>", "⇒", "="):
        message = "The citations end the line. Give each equation a line of its own."
    elif name.isdigit() and not compares:
        message = "To cite an earlier line, start that line with a label such as `A:`."
    elif compares:
        message = "Assumptions are used without being cited. Leave this one out."
    else:
        guess = nearest(name, known)
        advice = f"Did you mean `{guess}`? " if guess else ""
        choices = ", ".join(f"`{other}`" for other in known)
        message = (
            f"`{name[:40]}` is neither a fact nor the label of an earlier line. "
            f"{advice}You can cite {choices}."
        )
    raise Fault(Problem.CITATION, message, word.start())
