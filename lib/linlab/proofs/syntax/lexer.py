"""Cuts a formula into tokens, whether it was typed in ASCII or Unicode."""

import re
import unicodedata
from typing import NamedTuple

from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax.functions import FUNCTIONS
from linlab.proofs.syntax.names import Vocabulary, nearest, spelling

MAX_TOKENS = 1_500
MAX_DIGITS = 18
NO_PRODUCTS = "A product over an index cannot be checked. Write its logarithm as a sum."

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Latin and Greek letters, with their subscripts and mathematical fonts. Σ is an operator.
_LETTER = r"[A-Za-zµÀ-ÖØ-öø-ɏΑ-ΡΤ-ϿḀ-ỿᵢ-ᵪₐ-ₜⱼ₀-₉ℂ-ℴ𝐀-𝟋]"
WORD = rf"{_LETTER}(?:{_LETTER}|[0-9\u0300-\u036f]|_\{{[\w,]+\}}|_)*(?:\[[ij]\])?"
_FROM_ONE = r"(?P<index>[a-z])(?:\s*=\s*1(?:\s*(?:\.\.+|,?\s*…,?|to)\s*(?P<upto>\w+))?)?"
_PAIR = (
    r"[{(](?P<pair>[i-l] ?(?:,|!=|≠|<|>|) ?[i-l]|[a-z](?:, ?[a-z]){1,3})(?:=1)?[})](?:\^\{?n\}?)?"
    r"|(?P<both>ij)\b"
)
OTHER_LIMITS = "_{?}"  # in place of limits that are not 1 and a count
_LIMITS = (
    rf"(?:(?P<other_limits>{re.escape(OTHER_LIMITS)})|_(?:{_PAIR})"
    rf"|(?:_(?P<brace>[{{(])?{_FROM_ONE}(?(brace)[}})])|(?=\^\{{[a-z]\w*\}}))"
    r"(?:\^(?P<count>\{\s*\w+(?:\{\w+\})?\s*\}|\(\w+\)|[nk](?:_?[0-9]|_[a-z])?))?"
    r"|(?P<small>[ᵢⱼ])(?:₌₁ⁿ?[¹²]?)?)?"
)
SIGMA = rf"(?:[Σ∑]|[Ss]um(?=_|\^\{{|\s+[^\s=])){_LIMITS}"
RELATION = r":=|=:|==?|[<>]=?|!=|[≤≥≠⩽⩾≡≔]"
_RELATIONS = {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "SPACE": r"[\s&\u200b\ufeff]+|\b(?:np|linalg|math)\.",
            "NUMBER": r"0(?=_)_\{?\w+\}?|[0-9]+(?:\.[0-9]+)?|\.[0-9]+|½",
            "PRIME": r"['’′ᵀ⊤]|\.T|\^(?:T(?!SS)|t\b|\{T\}|⊤)",
            "RAISED": rf"⁻?[{_SUPERSCRIPTS}]+",
            "POWER": r"\^|\*\*",
            "TIMES": r"[*@·×⋅∙∗]",
            "OVER": r"[/÷∕⁄]",
            "PLUS": r"\+",
            "MINUS": r"[-−–—‐]",
            "RELATION": RELATION,
            "OPEN": r"[(\[{]",
            "CLOSE": r"[)\]}]",
            "COMMA": ",",
            "NORM": r"‖|∥|\|\|(?=[^|]+\|\|\s*(?:\^|²|_2|\*\*))|\|\|(?=\s*(?:\^|²|_2|\*\*))",
            "BAR": r"\|",
            "ROOT": "√",
            "PARTIAL": r"∂_\{[\w()]+\}",
            "ENTRY": r"_(?:\{[a-z],?[a-z]?\}|[a-z]{1,2}(?![a-z]))",
            "SIGMA": SIGMA,
            "WORD": WORD,
        }.items()
    )
)
_SQUARED = re.compile(r"\s?(?:²|(?:\^|\*\*)(?:2(?![0-9.])|\{2\}))(_?\{?[A-Za-zₐ-ₜ]+\}?)?")
_CLOSER = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_ENDS_OPERAND = {"NUMBER", "NAME", "CLOSE", "PRIME", "ENTRY", "CLOSE_BAR"}
_STARTS_OPERAND = {
    "NUMBER",
    "NAME",
    "OPEN",
    "OPEN_BAR",
    "FUNCTION",
    "SPELLED_SUM",
    "PREFIX",
    "ROOT",
}


class Token(NamedTuple):
    type: str
    value: str
    start: int
    end: int


class UnknownName(Fault):
    def __init__(self, word: str, column: int, vocabulary: Vocabulary) -> None:
        guess = nearest(word, vocabulary.latex)
        advice = f"Did you mean `{guess}`? " if guess else ""
        known = ", ".join(f"`{name}`" for name in vocabulary.latex)
        message = f"`{word[:40]}` is not a name in this exercise. {advice}The names are {known}."
        super().__init__(Problem.UNKNOWN_NAME, message, column)
        self.word = word


def unknown_limits(vocabulary: Vocabulary, column: int) -> Fault:
    counts = " or ".join(f"`{own}`" for own in vocabulary.counts.values()) or "its last term"
    message = f"These limits cannot be checked. A sum runs from 1 to {counts}."
    return Fault(Problem.UNSUPPORTED, message, column)


def tokens(text: str, vocabulary: Vocabulary) -> list[Token]:
    """The tokens of a formula, with BESIDE put wherever a product is left unwritten.

    A sum's value is `sum`, its index and its count, and a name's may end in `@` and the index that
    it was written with.
    """
    found: list[Token] = []
    opened: list[Token] = []
    position = 0
    while position < len(text):
        if text[position] == " ":
            position += 1
            continue
        match = _TOKEN.match(text, position)
        if match is None:
            raise _stray(text, position)
        scanned = _read(match, vocabulary)
        position = scanned[-1].end if scanned else match.end()
        for token in scanned:
            follows_operand = bool(found) and found[-1].type in _ENDS_OPERAND
            if token.type in ("OPEN", "CLOSE", "BAR", "NORM"):
                token = _pair(token, opened, follows_operand)
            if follows_operand and token.type in _STARTS_OPERAND:
                if token.type == found[-1].type == "NUMBER":
                    raise Fault(Problem.SYNTAX, "An operator is missing here.", token.start)
                gap = " " if text[token.start - 1].isspace() else ""
                found.append(Token("BESIDE", gap, token.start, token.start))
            found.append(token)
        if len(found) > MAX_TOKENS:
            raise TooLarge("the line is too long")
    if opened:
        raise Fault(Problem.SYNTAX, f"This `{opened[-1].value}` is never closed.", opened[-1].start)
    return _mark_calls(found)


def _read(match: re.Match[str], vocabulary: Vocabulary) -> list[Token]:
    kind, value, (start, end) = match.lastgroup or "", match[0], match.span()
    if kind == "SPACE":
        return []
    if kind == "WORD":
        return _words(match, vocabulary)
    if kind == "SIGMA":
        if match["other_limits"]:
            raise unknown_limits(vocabulary, start)
        index = match["index"] or unicodedata.normalize("NFKD", match["small"] or "")
        index = (match["pair"] or match["both"] or index).replace(" ", "")
        count = spelling(match["count"] or match["upto"] or "").strip("()")
        return [
            Token(
                "PREFIX" if value[0] in "Σ∑" else "SPELLED_SUM", f"sum {index} {count}", start, end
            )
        ]
    if kind == "RELATION":
        relation = _RELATIONS.get(value, value if value[0] in "<>!" else "=")
        return [Token(kind, relation, start, end)]
    if kind == "PARTIAL":
        return [Token("PREFIX", f"diff {value[3:-1]}", start, end)]
    if kind == "ENTRY":
        if not vocabulary.shapes:
            raise _stray(match.string, start)
        return [Token(kind, re.sub("[_{,}]", "", value), start, end)]
    if kind == "ROOT":
        return [Token(kind, "sqrt", start, end)]
    if kind == "NORM":
        return [Token(kind, "‖", start, end)]
    if kind in ("NUMBER", "RAISED") and len(value) > MAX_DIGITS:
        raise TooLarge("a number has too many digits")
    if kind == "RAISED":
        digits = unicodedata.normalize("NFKD", value.lstrip("⁻"))
        minus = [Token("MINUS", "-", start, end)] if value[0] == "⁻" else []
        return [Token("POWER", "^", start, end), *minus, Token("NUMBER", digits, start, end)]
    return [Token(kind, "0.5" if value == "½" else value.partition("_")[0], start, end)]


def _words(match: re.Match[str], vocabulary: Vocabulary) -> list[Token]:
    word, (start, end) = match[0].replace("[", "").replace("]", ""), match.span()
    name, function = vocabulary.exact(word), vocabulary.function(word)
    is_called = match.string[end : end + 1] == "("
    if name == "E" and vocabulary.random and match.string[end:].lstrip()[:1] in ("(", "["):
        name = None  # the errors may be called E too
    if name and not (function and is_called and name not in vocabulary.latex):
        return [Token("NAME", name, start, end)]
    if word == "t" and is_called and "I" in vocabulary.latex:
        function = "transpose"  # as in R
    if function:
        return [Token("FUNCTION", function, start, end)]
    # `R^2` is the name R2 where there is no R to square.
    if squared := _SQUARED.match(match.string, end):
        subscript = squared[1] or ""
        if name := vocabulary.exact(f"{word}2{subscript}"):
            return [Token("NAME", name, start, squared.end())]
        if subscript and (name := vocabulary.exact(word + subscript)):
            two = [("NAME", name), ("POWER", "^"), ("NUMBER", "2")]
            return [Token(*token, start, squared.end()) for token in two]
    is_raised = re.match(r"\s*(?:\^|\*\*)", match.string[end:])
    if is_raised and word[-1] == "e" and not vocabulary.exact("e"):
        parts = vocabulary.resolve(word[:-1]) if word[:-1] else []
        if parts is not None and not FUNCTIONS.keys() & parts:
            factors = [Token("NAME", part, start, end) for part in parts]
            return [*factors, Token("ROOT", "exp ^", start, end + is_raised.end())]
    if renamed := vocabulary.reindexed(word):
        return [Token("NAME", "@".join(renamed), start, end)]
    if parts := vocabulary.resolve(word):
        functions = FUNCTIONS.keys() - vocabulary.latex.keys()
        return [Token("FUNCTION" if p in functions else "NAME", p, start, end) for p in parts]
    if (name := vocabulary.exact(f"{word}2")) and vocabulary.latex.get(name, "").endswith("^2"):
        return [Token("ROOT", "sqrt", start, end), Token("NAME", name, start, end)]
    if (
        spelling(word) in (("V", "Sigma") if vocabulary.shapes else ("V",))
        and vocabulary.random
        and match.string[end:].lstrip()[:1] in ("(", "[")
    ):
        return [Token("FUNCTION", "Cov", start, end)]
    raise UnknownName(word, start, vocabulary)


def _pair(token: Token, opened: list[Token], follows_operand: bool) -> Token:
    """Keeps the stack of open brackets, and tells an opening bar from a closing one."""
    if token.type in ("BAR", "NORM"):
        closes = follows_operand and bool(opened) and opened[-1].value == token.value
        token = token._replace(type="CLOSE_BAR" if closes else "OPEN_BAR")
    if token.type.startswith("OPEN"):
        opened.append(token)
    elif not opened:
        raise Fault(Problem.SYNTAX, f"This `{token.value}` closes nothing.", token.start)
    elif (wanted := _CLOSER[opened.pop().value]) != token.value:
        message = f"Expected `{wanted}` here, not `{token.value}`."
        if wanted == "|":
            message += " Bars mean an absolute value. Leave out a condition such as `| X`."
        raise Fault(Problem.SYNTAX, message, token.start)
    return token


def _mark_calls(found: list[Token]) -> list[Token]:
    """Gives a function that has no brackets its reach. Some functions must have them."""
    for place, token in enumerate(found):
        if token.type not in ("FUNCTION", "SPELLED_SUM"):
            continue
        if [t.type for t in found[place + 1 : place + 2]] == ["OPEN"]:
            continue
        reach = FUNCTIONS[token.value.split()[0]].reach
        if reach is None:
            message = f"`{token.value}` needs brackets: `{token.value}(...)`."
            raise Fault(Problem.SYNTAX, message, token.start)
        found[place] = token._replace(type="ROOT" if reach == "factor" else "PREFIX")
    return found


def _stray(text: str, position: int) -> Fault:
    character = text[position]
    if character in "∂∇":
        message = "Write a derivative as `diff(f, b)`, by one of the exercise's variables."
    elif character == "∏":
        message = NO_PRODUCTS
    elif character == "…":
        message = "Dots cannot be checked. Write `sum(...)`, or a matrix as `rows(1, x_i)`."
    elif character == ";":
        message = "Write a matrix by rows, as `[[a, b], [c, d]]`."
    elif character.isprintable():
        message = f"`{character}` has no meaning in a proof."
    else:
        message = 'There is a hidden character here. If you typed a backslash, begin with `r"""`.'
    return Fault(Problem.SYNTAX, message, position)
