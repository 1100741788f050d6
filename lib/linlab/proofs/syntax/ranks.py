"""Rewrites the ways to count a named matrix's rank or trace as `rank(A)`, a size or words."""

import re

from linlab.proofs.syntax import cues
from linlab.proofs.syntax.latex_input import END_MATH, MATH
from linlab.proofs.syntax.lexer import SIGMA

_SPACE = r"\b(?:[Cc]ol|C(?=\()|[Ii]m|[Rr]ange|[Ss]pan|Bild) *"
_RANK = re.compile(
    r"\b(?:[Rr]an[kg]o?|r[gk]) *(?:(?=[(\[])|(?:of )?([A-Z]\b'?)(?= *[=<>≤≥+]))"
    r"|(?:(?<=[=<>≤≥])|(?<=[-+] )) *(?:[Rr]an[kg]o?|r[gk]) +(?:of )?([A-Z]\b'?)(?![A-Z])"
)
_DIMENSION = re.compile(rf"\bdim *(\()? *{_SPACE}(?:\( *([A-Z]) *\)|([A-Z])\b)(?(1) *\))")
_SUBSPACE = rf"\(? *(?:{_SPACE}|\b(?:[Kk]er|[Nn]ull) *)\(? *[A-Z]\b'?[ )]*(?:\^\{{? *⊥ *\}}?)?"
_SAME_SPACE = re.compile(rf"({_SUBSPACE}) *=(?= *{_SUBSPACE})")
_GAP = f"[ {MATH}{END_MATH}]+"
_EIGENVALUE = r"(?:λ|lambda) ?(?:_\{?\w\}?|[ᵢⱼ₁₂ₙ])"
# What a trace is by definition, as the next member of its chain.
_EIGENVALUES = re.compile(
    r"(\b(?i:tr|trace) *(?:\([^()=]{1,20}\)|[A-Z]\b)) *= *"
    rf"(?:(?:{SIGMA}|sum) *(?:\( *{_EIGENVALUE} *\)|{_EIGENVALUE})"
    rf"|(?:{_EIGENVALUE} *\+ *){{1,2}}… *\+ *{_EIGENVALUE}"
    r"|(?:the )?sum of (?:its |the )?eigenvalues"
    r"|(?:the )?number of (?:its )?non-?zero eigenvalues(?= *=))(?! *[-+*/^²])"
)
_ZERO_OR_ONE = re.compile(rf"= *([01])({_GAP}or{_GAP})(?:{_EIGENVALUE}|λ|lambda) *= *(?=[01]\b)")
_ONE_RANK = r"rank *\((?:[^()=]|\([^()=]{0,40}\)){1,60}\)"
_LEAST = re.compile(
    rf"({_ONE_RANK}) *(?:<=|≤) *min *[({{] *({_ONE_RANK}|\w) *, *({_ONE_RANK}|\w) *[)}}]"
    r"(?=(?: *<?= *(\w)\b)?)"
)
# The diagonal of an identity. With no count, it says no more than its neighbours in a chain.
_ONES = re.compile(
    r"= *(?:1 *\+ *){1,3}… *\+ *1 *(?:\(? *([a-z]) (?:times|terms|ones) *\)?|(?=\s*=))"
)
_IN_WORDS = re.compile(r"\b(trace|rank) *= *(?=(?:its )?(?:trace|rank)\b(?! *[(\[A-Z]))")


def with_ranks(document: str) -> str:
    if "…" in document:
        document = _ONES.sub(lambda m: f"= {m[1]}" if m[1] else "", document)
    if not cues.RANK.search(document):
        return document
    document = _DIMENSION.sub(lambda m: f" rank({m[2] or m[3]})", document)
    document = _SAME_SPACE.sub(r"\1, the same space as, ", document)
    document = _IN_WORDS.sub(r"\1 is ", _EIGENVALUES.sub(r"\1 ", document))
    document = _ZERO_OR_ONE.sub(r", \1\2", document)
    document = _RANK.sub(lambda m: f" rank({m[1] or m[2]})" if m[1] or m[2] else "rank", document)
    return _LEAST.sub(_two_bounds, document)


def _two_bounds(match: re.Match[str]) -> str:
    """A rank that is at most the lesser of two is at most each. The chain goes on from the last."""
    rank, first, second, following = match.groups()
    other, last = (first, second) if second == following else (second, first)
    return f"{rank} <= {other}; {rank} <= {last}"
