"""Rewrites the ways to speak of a named matrix's rank as `rank(A)`, or else as words."""

import re

from linlab.proofs.syntax import cues
from linlab.proofs.syntax.lexer import SIGMA

_SPACE = r"\b(?:[Cc]ol|C(?=\()|[Ii]m|[Rr]ange|[Ss]pan|Bild) *"
_RANK = re.compile(
    r"\b(?:[Rr]an[kg]o?|r[gk]) *(?:(?=[(\[])|(?:of )?([A-Z]\b'?)(?= *[=<>≤≥+]))"
    r"|(?:(?<=[=<>≤≥])|(?<=[-+] )) *(?:[Rr]an[kg]o?|r[gk]) +(?:of )?([A-Z]\b'?)(?![A-Z])"
)
_DIMENSION = re.compile(rf"\bdim *(\()? *{_SPACE}(?:\( *([A-Z]) *\)|([A-Z])\b)(?(1) *\))")
_SUBSPACE = rf"\(? *(?:{_SPACE}|\b(?:[Kk]er|[Nn]ull) *)\(? *[A-Z]\b'?[ )]*(?:\^\{{? *⊥ *\}}?)?"
_SAME_SPACE = re.compile(rf"({_SUBSPACE}) *=(?= *{_SUBSPACE})")
_EIGENVALUE = r"(?:λ|lambda) ?(?:_\{?\w\}?|[ᵢⱼ₁₂ₙ])"
# What a trace is by definition, as the next member of its chain.
_EIGENVALUES = re.compile(
    r"(\b(?i:tr|trace) *(?:\([^()=]{1,20}\)|[A-Z]\b)) *= *"
    rf"(?:(?:{SIGMA}|sum) *(?:\( *{_EIGENVALUE} *\)|{_EIGENVALUE})"
    rf"|(?:{_EIGENVALUE} *\+ *){{1,2}}… *\+ *{_EIGENVALUE}"
    r"|(?:the )?sum of (?:its |the )?eigenvalues)(?! *[-+*/^²])"
)
_IN_WORDS = re.compile(r"\b(trace|rank) *= *(?=(?:its )?(?:trace|rank)\b(?! *[(\[A-Z]))")


def with_ranks(document: str) -> str:
    if not cues.RANK.search(document):
        return document
    document = _DIMENSION.sub(lambda m: f" rank({m[2] or m[3]})", document)
    document = _SAME_SPACE.sub(r"\1, the same space as, ", document)
    document = _IN_WORDS.sub(r"\1 is ", _EIGENVALUES.sub(r"\1 ", document))
    return _RANK.sub(lambda m: f" rank({m[1] or m[2]})" if m[1] or m[2] else "rank", document)
