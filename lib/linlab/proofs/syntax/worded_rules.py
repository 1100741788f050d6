"""Finds a general rule that only words state, as in "every invertible matrix is symmetric".

No example can test such a rule, so a person must read any but the few that are known to be true.
"""

import re

from linlab.proofs.syntax.lines import SENTENCE_END

_HINT = re.compile(r"all |always|ever|any |only|tou[tj]|jamais|immer|jede|niem|siempre|nunca|tod")
_QUANTIFIES = re.compile(
    r"\b(?:always|never|toujours|jamais|immer|niemals|siempre|nunca|any other|"
    r"only (?:happen |hold |be true |possible )?(?:when|if)|"
    r"(?<!for )(?:every|any|all)(?: [^\W\d][\w-]*){1,4} (?:is|are|has|have)|"
    r"(?:toute?|jede[rs]?|tod[oa])(?: \w+){1,3} (?:est|ist|es))\b"
)
_CLAUSE = re.compile(r"^[\w '’-]{0,99}\w|$")
_KNOWN = re.compile(
    "|".join(
        [
            r"(?:never|jamais|niemals|nunca)(?: \w+)? (?:n[eé]gati|dips|below)",
            r"(?:always|toujours|immer|siempre|is|are)(?: strictly)? (?:posit|non.?neg|>|≥)",
            r"\b(?:i|we|proof)(?: \w+)? (?:never|always)|never (?:us|need|ha[sd] to)",
            r"\ball (?:that|i|we)\b|would have|every (?:other )?term has",
            r"steps? (?:is|are) (?:reversible|an equivalence)|if and only if",
            r"equality(?: holds)? only|(?:fraction|quotient|product) (?:is|can be) (?:zero|0) only",
            r"(?:same|denselben|même) (?:\W?p\W{0,2}(?:value|wert)|sign)",
        ]
    )
)


def find_worded_rule(document: str) -> tuple[int, str] | None:
    """The place of the first, and its words up to the next sign."""
    prose = document.replace("\n", " ")
    text = prose.lower()
    for said in _QUANTIFIES.finditer(text) if _HINT.search(text) else ():
        before = SENTENCE_END.split(text[max(said.start() - 30, 0) : said.start()])[-1]
        after = SENTENCE_END.split(text[said.end() : said.end() + 40])[0]
        if not _KNOWN.search(before + said[0] + after):
            return said.start(), _CLAUSE.findall(prose[said.start() :][:101])[0]
    return None
