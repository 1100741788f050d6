"""Rewrites what is typed as in MATLAB, R or NumPy in the plain notation.

The lexer itself knows `t(X)`, `solve(A)`, `X.T` and `@`.
"""

import re

from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_INNER = r"(?:[^(),\n]|\((?:[^()\n]|\((?:[^()\n]|\([^()\n]{0,80}\)){0,80}+\)){0,120}+\)){1,200}+"
_OPERAND = rf"(?:\b\w{{1,12}})?\({_INNER}\)|\b\w{{1,12}}"
_ANY = re.compile(
    r"(?:eye|identity|diag|crossprod|pinv|ginv|mean|dot|ncol|nrow|length|len|numel)\("
    r"|\.(?:trace|transpose|sum)\(|\.[*/^](?=[ \w(])|<-|@|'\*|scipy|[A-Z]\) ?\\ ?[A-Z]\b"
)
_PREFIX = re.compile(r"\b(?:np|numpy|linalg|scipy|special)\.(?=[a-z])")
_ASSIGNED = re.compile(r"(?:^|(?<=;))( *[A-Za-z]\w{0,12}) <- ", re.MULTILINE)
_BY_ENTRIES = re.compile(r"(?<=[\w)])( ?)\.([*/^])(?=[ \w(])")
_HAS_COLUMNS = re.compile(r"column|vector|entries|rows|𝟏|…")
_METHOD = re.compile(rf"({_OPERAND})\.(trace|transpose|sum|mean)\(\)")
_IDENTITY = re.compile(r"\b(?:eye|identity|diag)\(([kmnpq])(?:, ?\1)?\)")
_OF_MATRICES = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"(?<![\w)])\(([A-Z]'\*[A-Z])\) ?\\ ?(?=[A-Z](?![A-Za-z]))": r"inv(\1)*",
        rf"\bsum\(diag\(({_INNER})\)\)": r"tr(\1)",
        rf"\bcrossprod\(({_INNER})\)": r"((\1)'(\1))",
        rf"\bcrossprod\(({_INNER}),({_INNER})\)": r"((\1)'(\2))",
        rf"\btcrossprod\(({_INNER})\)": r"((\1)(\1)')",
        rf"\btcrossprod\(({_INNER}),({_INNER})\)": r"((\1)(\2)')",
        r"(?<=[\w)])\.dot\(": " @ (",
        # With full column rank, and otherwise the inverse is refused.
        r"\b[pg]inv\(([A-Z])\)": r"(inv(\1'\1) \1')",
    }.items()
]
_INNER_PRODUCTS = (
    re.compile(
        r"(?<![\w.@)])(?<!@ )([a-z]{1,2}) ?(?:(?:\.T ?)?@|'\*) ?([a-z]{1,2})\b(?! ?[@*'.(])"
    ),
    re.compile(rf"(?<![\w.])dot\(({_INNER}),({_INNER})\)"),
)
_SIZE = re.compile(r"\bn(row|col)\((\w{1,12})\)")
_MEAN = re.compile(rf"\bmean\(({_INNER})\)")
_LENGTH = re.compile(r"\b(?:length|len|numel)\([a-z]\)")


def without_code(text: str, theorem: ParsedTheorem) -> str:
    if not _ANY.search(text):
        return text

    def size(call: re.Match[str]) -> str:
        shape = theorem.shapes.get(call[2])
        return str(shape[call[1] == "col"]) if shape else call[0]

    text = _METHOD.sub(r"\2(\1)", _ASSIGNED.sub(r"\1 = ", _PREFIX.sub("", text)))
    text = _IDENTITY.sub(r"I_\1 ", text)
    if theorem.abstract:
        text = _SIZE.sub(size, text)
        for written, plain in _OF_MATRICES:
            text = written.sub(plain, text)
    elif len(theorem.counts) == 1 and not theorem.shapes:
        (count,) = theorem.counts.values()
        text = _MEAN.sub(rf"(sum(\1)/{count})", _LENGTH.sub(count, text))
        if not _HAS_COLUMNS.search(text):  # between which `*` is the inner product
            text = _BY_ENTRIES.sub(r"\1\2", text)
        for written in _INNER_PRODUCTS:
            text = written.sub(r"⟨\1,\2⟩", text)
    return text
