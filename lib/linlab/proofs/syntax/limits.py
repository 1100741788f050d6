"""Puts the limits of a sum in one notation, or marks them as limits that cannot be checked.

Limits hold relation signs and brackets, so those that were left as typed would be taken for
formulas of their own, and the sum would lose them.
"""

import re
import unicodedata

from linlab.proofs.syntax.lexer import OTHER_LIMITS, SIGMA

_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]{0,40}\}){0,60}\}|\([^()\n]{0,40}\)"
_SIGN = r"[Σ∑]|(?<![^\W\d])[Ss]um"
_RANGE = r"[a-z] ?= ?\w{1,9} ?(?:\.\.|,? ?…,?|to|:) ?[\w+-]{1,9}"
_LIMITS = re.compile(
    rf"(?P<sign>{_SIGN})(?:"
    rf"(?:_(?P<below>{_BRACED}|[a-z]=\w+(?=\^)|\d+|[a-z](?=\^))|(?<=[Σ∑])(?=\^))"
    rf"(?:\^(?P<above>{_BRACED}|[A-Za-z](?:_?\d|_[a-z])?|\d+))?"
    r"|(?P<small>[ᵢⱼₖ]₌[₀-₉]+)(?P<raised>[ⁿᵏᵐ⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹]*)"
    rf"| ?[(\[](?P<bracketed>{_RANGE})[)\]]"
    r"| (?:over|from) (?P<worded>[a-z](?: ?[=<>][^\n,;]{1,20}?)?) of\b)"
)
_NESTED = r"(?:[^(),\n]|\((?:[^()\n]|\([^()\n]{0,80}\)){0,120}\)){1,200}?"
_RANGE_LAST = re.compile(rf"({_SIGN})\(({_NESTED})(?:, ?| for )({_RANGE})\)")
_FROM_ONE = re.compile(
    r"(?:(?P<index>[a-z])=)?1(?:[.…,:]*(?:to)?(?P<upto>[a-z][\w{}]*))?"
    r"|(?:1(?:<=|≤))?(?P<bounded>[a-z])(?:(?:<=|≤)(?P<most>[a-z][\w{}]*))?|"
)


def with_plain_limits(text: str) -> str:
    """The text with each sum's limits as the lexer reads them."""
    if not ("Σ" in text or "∑" in text or "um" in text):
        return text
    return _LIMITS.sub(_rewritten, _RANGE_LAST.sub(r"\1_{\3}(\2)", text))


def _rewritten(match: re.Match[str]) -> str:
    if re.fullmatch(SIGMA, match[0]):
        return match[0]
    below = match["below"] or match["small"] or match["bracketed"] or match["worded"]
    limits = _FROM_ONE.fullmatch(_inside(below))
    count = (limits and (limits["upto"] or limits["most"])) or ""
    above = _inside(match["above"] or match["raised"])
    if limits is None or (count and above) or not re.fullmatch(r"(?:[A-Za-z][\w{}]*)?", above):
        return f"Σ{OTHER_LIMITS} "
    index = limits["index"] or limits["bounded"]
    count = re.sub("[{}]", "", count or above)
    space = " " * (not match["below"] and not match["above"])
    return match["sign"] + (f"_{{{index}}}" * bool(index)) + (f"^{{{count}}}" * bool(count)) + space


def _inside(limit: str | None) -> str:
    text = "".join(unicodedata.normalize("NFKC", limit or "").split())
    return text[1:-1] if text[:1] in ("{", "(") else text
