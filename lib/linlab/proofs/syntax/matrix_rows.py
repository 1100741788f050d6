"""Reads `x_i`, row i of a matrix X that is known by name, as textbooks write it: as a column."""

import re

from linlab.proofs.syntax.lexer import SIGMA
from linlab.proofs.syntax.names import Vocabulary

_INDEX = r"(?:_i|_\{i\}|ᵢ)"
_PRIME = r"(?:['′ᵀ]|\^T)"
_BETWEEN = rf"(?:(?!{_INDEX})[^=<>,]){{0,80}}?"
_FACTORS = r"(?:[\s*A-Z'ᵀ]|(?:inv)?\([A-Z'ᵀ^\s]{1,20}\)|\^[{(]?-1[)}]?|⁻¹){0,20}"
_TRACE = r"(?:tr|trace|Tr)\s*[(\[]"
_AS_A_ROW = re.compile(rf"\b([a-z]){_INDEX}(?=[\s*]*(?:inv|\()){_FACTORS}\1{_INDEX}\s*{_PRIME}")
# A sum passes to the rows only through a product, or the trace of one, that has no other index.
_END = rf"(?![\s)\]]*[\^²⁻]|[^-−+=<>,]*{_INDEX})"


def with_rows_as_columns(document: str, vocabulary: Vocabulary) -> str:
    """Where `x_i inv(X'X) x_i'` shows that x_i is the row itself, each prime changes sides."""
    row = _AS_A_ROW.search(document)
    if not row or vocabulary.exact(row[1]) or row[1].upper() not in vocabulary.shapes:
        return document
    written = rf"(?<![A-Za-z])({row[1]}{_INDEX})(\s*{_PRIME})?"
    return re.sub(written, lambda match: match[1] + (" " if match[2] else "'"), document)


def without_rows(formula: str, vocabulary: Vocabulary) -> str:
    """The formula with `Σ x_i x_i'` as `X'X`, and `x_i'A x_i` as an entry of `X A X'`."""
    for name, shape in vocabulary.shapes.items() if re.search(_INDEX, formula) else ():
        if 1 in shape or len(name) > 1 or vocabulary.exact(name.lower()):
            continue
        row = rf"{name.lower()}{_INDEX}\s*"
        term = rf"(?P<before>{_FACTORS}(?P<trace>{_TRACE}{_FACTORS})?){row}(?:\*\s*)?{row}{_PRIME}"
        bracketed = (
            rf"(?:{SIGMA}|\bsum{_INDEX}?)\s*\({term}(?P<after>{_FACTORS}(?(trace)[)\]]\s*))\){_END}"
        )
        formula = re.sub(bracketed, rf" (\g<before> {name}'{name} \g<after>) ", formula)
        summed = rf"{SIGMA}{term}(?(trace)(?={_FACTORS}[)\]])){_END}"
        formula = re.sub(summed, rf" \g<before> {name}'{name} ", formula)
        form = rf"{row}{_PRIME}({_BETWEEN}){row}"
        formula = re.sub(form, rf"({name} \1 {name}') _{{ii}}", formula)
    return formula
