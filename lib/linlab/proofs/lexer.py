"""Cuts an equation into tokens, whether it was typed in ASCII, Unicode or simple LaTeX."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.names import Vocabulary, nearest

MAX_TOKENS = 600
MAX_DIGITS = 18

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"[^\W\d_{_SUPERSCRIPTS}ᵀΣ½]"
_TAIL = rf"(?:{_LETTER}|[0-9\u0300-\u036f]|_\{{[\w\\]+(?:\{{\w+\}})?\}}|_)*"
_COMMAND = r"\\(?:hat|widehat|bar|overline|mathrm|mathbf|mathbb|text|operatorname|boldsymbol)"
WORD = rf"(?:{_COMMAND}\s*(?:\{{[^{{}}]{{1,20}}\}}|\\?{_LETTER})|\\?{_LETTER}){_TAIL}(?:\[[ij]\])?"
_LIMITS = r"(?:_\{?(?P<index>[a-z])(?:\s*=\s*1)?\}?(?:\^(?:\{\w+\}|n[0-9]?))?|(?P<small>[ᵢⱼ]))?"
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "SPACE": r"[\s$&\u200b\ufeff]+|\\(?:left|right|q?quad|[,;! \\])|\b(?:np|linalg|math)\.",
            "NUMBER": r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+|½",
            "PRIME": r"['’′ᵀ⊤]|\.T|\^(?:T(?!SS)|t\b|\{T\}|\\top|\{\\top\}|⊤)",
            "RAISED": rf"⁻?[{_SUPERSCRIPTS}]+",
            "POWER": r"\^|\*\*",
            "TIMES": r"[*@·×⋅∙∗]|\\cdot|\\times",
            "OVER": r"[/÷∕⁄]",
            "PLUS": r"\+",
            "MINUS": r"[-−–—‐]",
            "EQUALS": r"==?",
            "OPEN": r"[(\[{]",
            "CLOSE": r"[)\]}]",
            "COMMA": ",",
            "BAR": r"\|",
            "ROOT": "√",
            "FRAC": r"\\[dt]?frac",
            "SIGMA": rf"(?:[Σ∑]|\\sum|sum(?=_)){_LIMITS}",
            "WORD": WORD,
        }.items()
    )
)
_SQUARED = re.compile(
    r"(?:²|(?:\^|\*\*)(?:2(?![0-9.])|\{2\}))(_\{\\[a-z]+\{[a-z]+\}\}|_?\{?[a-z]+\}?)?"
)
_CLOSER = {"(": ")", "[": "]", "{": "}", "|": "|"}
_ENDS_OPERAND = {"NUMBER", "NAME", "CLOSE", "PRIME", "CLOSE_BAR"}
_STARTS_OPERAND = {"NUMBER", "NAME", "OPEN", "OPEN_BAR", "FUNCTION", "PREFIX", "ROOT", "FRAC"}


class Token(NamedTuple):
    type: str
    value: str
    start: int
    end: int


def tokens(text: str, vocabulary: Vocabulary, start: int = 0) -> list[Token]:
    """The tokens of `text[start:]`, with BESIDE put wherever a product is left unwritten."""
    found: list[Token] = []
    opened: list[Token] = []
    position = start
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None:
            raise _stray(text, position)
        scanned = _read(match, vocabulary)
        position = scanned[-1].end if scanned else match.end()
        for token in scanned:
            follows_operand = bool(found) and found[-1].type in _ENDS_OPERAND
            if token.type in ("OPEN", "CLOSE", "BAR"):
                token = _pair(token, opened, follows_operand)
            if follows_operand and token.type in _STARTS_OPERAND:
                if token.type == found[-1].type == "NUMBER":
                    raise Fault(Problem.SYNTAX, "An operator is missing here.", token.start)
                found.append(Token("BESIDE", "", token.start, token.start))
            found.append(token)
        if len(found) > MAX_TOKENS:
            raise TooLarge("the line is too long")
    if opened:
        raise Fault(Problem.SYNTAX, f"This `{opened[-1].value}` is never closed.", opened[-1].start)
    return _mark_calls(found)


def replace_words(text: str, change: Callable[[str], str]) -> str:
    """Changes each word that would be read as a name or a function."""
    return _TOKEN.sub(lambda m: change(m[0]) if m.lastgroup == "WORD" else m[0], text)


def _read(match: re.Match[str], vocabulary: Vocabulary) -> list[Token]:
    kind, value, (start, end) = match.lastgroup or "", match[0], match.span()
    if kind == "SPACE":
        return []
    if kind == "WORD":
        return _words(match, vocabulary)
    if kind == "SIGMA":
        index = match["index"] or unicodedata.normalize("NFKD", match["small"] or "")
        return [Token("FUNCTION" if value[0] == "s" else "PREFIX", f"sum {index}", start, end)]
    if kind in ("NUMBER", "RAISED") and len(value) > MAX_DIGITS:
        raise TooLarge("a number has too many digits")
    if kind == "RAISED":
        digits = unicodedata.normalize("NFKD", value.lstrip("⁻"))
        minus = [Token("MINUS", "-", start, end)] if value[0] == "⁻" else []
        return [Token("POWER", "^", start, end), *minus, Token("NUMBER", digits, start, end)]
    return [Token(kind, "0.5" if value == "½" else value, start, end)]


def _words(match: re.Match[str], vocabulary: Vocabulary) -> list[Token]:
    word, (start, end) = match[0].replace("[", "").replace("]", ""), match.span()
    if name := vocabulary.exact(word):
        return [Token("NAME", name, start, end)]
    if function := vocabulary.function(word):
        return [Token("FUNCTION", function, start, end)]
    # `R^2` is the name R2 where there is no R to square.
    squared = _SQUARED.match(match.string, end)
    if squared and (name := vocabulary.exact(f"{word}2{squared[1] or ''}")):
        return [Token("NAME", name, start, squared.end())]
    if parts := vocabulary.resolve(word):
        return [
            Token("NAME" if p in vocabulary.latex else "FUNCTION", p, start, end) for p in parts
        ]
    guess = nearest(word, vocabulary.latex)
    advice = f"Did you mean `{guess}`? " if guess else ""
    following = re.match(r" +([A-Za-z]{2,})\b", match.string[end:])
    if following and not (vocabulary.exact(following[1]) or vocabulary.function(following[1])):
        advice = "Put `#` before words of explanation. "
    elif re.match(r"\s*=", match.string[end:]) and "=" not in match.string[:start]:
        advice += f"To define an abbreviation, write `let {word[:40]} = ...`. "
    known = ", ".join(f"`{name}`" for name in vocabulary.latex)
    message = f"`{word[:40]}` is not a name in this exercise. {advice}The names are {known}."
    raise Fault(Problem.UNKNOWN_NAME, message, start)


def _pair(token: Token, opened: list[Token], follows_operand: bool) -> Token:
    """Keeps the stack of open brackets, and tells an opening bar from a closing one."""
    if token.type == "BAR":
        closes = follows_operand and bool(opened) and opened[-1].value == "|"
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
    """`E X` and `sum x_i` work as Σ does, and `sqrt x` as √ does. Others need brackets."""
    for place, token in enumerate(found):
        if token.type != "FUNCTION" or [t.type for t in found[place + 1 : place + 2]] == ["OPEN"]:
            continue
        if token.value.split()[0] not in ("E", "sum", "sqrt"):
            message = f"`{token.value}` needs brackets: `{token.value}(...)`."
            raise Fault(Problem.SYNTAX, message, token.start)
        found[place] = token._replace(type="ROOT" if token.value == "sqrt" else "PREFIX")
    return found


def _stray(text: str, position: int) -> Fault:
    character = text[position]
    if character in "<>≤≥≠≈!":
        message = "Each line is an equation. The assumptions on signs are used without being said."
    elif character == ":":
        message = "A label is one word at the start of a line, as in `A: ...`."
    elif character == ";":
        message = "Write one step a line, and a matrix as `[[a, b], [c, d]]`."
    elif character.isprintable():
        message = f"`{character}` has no meaning in a proof."
    else:
        message = 'There is a hidden character here. If you typed a backslash, begin with `r"""`.'
    return Fault(Problem.SYNTAX, message, position)
