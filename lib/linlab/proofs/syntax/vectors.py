"""Rewrites inner products and squared lengths as the products or sums that a theorem has."""

import re

from linlab.proofs.syntax.latex_input import END_MATH, MATH
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

_INNER = re.compile(
    r"⟨([^⟨⟩,\n]{1,80}),([^⟨⟩,\n]{1,80})⟩|<(\w[^<>=,\n]{0,30}),([^<>=,\n]{1,30})(?<! )>"
)
_LENGTH = re.compile(r"(?:‖|\|\|)([^‖|=\n]{1,80})(?:‖|\|\|)\s*(?:\^2|\^\{2\}|²)")
_TRANSPOSED = re.compile(r"(?<![\w'])([a-z]) ?(?:'|\^T|ᵀ) ?([a-z])(?![\w'\u0300-\u036f])")
_HAS_ENTRIES = re.compile(
    rf"(?<![\w'])([a-z](?: ?[-+] ?[a-z])*){END_MATH}? has (?:entries|components|coordinates) "
    rf"{MATH}?(?=[a-z]+_(?![^,.;\n]*=))"
)
_LETTER = re.compile(r"(?<!\w)[a-z](?!\w)")


def with_products(text: str, theorem: ParsedTheorem, has_columns: bool) -> str:
    """`⟨u, v⟩` is `u'v`. Among sequences, if the student has no columns, both are Σ u_i v_i
    and `‖u‖²` is Σ u_i². "u has entries x_i" is u_i = x_i.
    """
    if theorem.shapes:
        return _as_transposes(text)
    if len(theorem.counts) != 1:
        return text
    (index,) = theorem.counts
    sequences = set(re.findall(rf"(?<!\w)([a-z])_\{{?{index}\b", text))

    def term(vector: str) -> str:
        return _LETTER.sub(lambda m: f"{m[0]}_{index}" if m[0] in sequences else m[0], vector)

    text = _HAS_ENTRIES.sub(lambda m: m[0] if term(m[1]) == m[1] else f"{term(m[1])} = ", text)
    if has_columns:
        return _as_transposes(text)
    text = _TRANSPOSED.sub(
        lambda m: f"⟨{m[1]},{m[2]}⟩" if {*m.groups()} <= sequences else m[0], text
    )
    text = _INNER.sub(lambda m: f" sum(({term(m[1] or m[3])})*({term(m[2] or m[4])}))", text)
    return _LENGTH.sub(lambda m: f" sum(({term(m[1])})^2)", text)


def _as_transposes(text: str) -> str:
    return _INNER.sub(lambda m: f"(({m[1] or m[3]})'({m[2] or m[4]}))", text)
