"""Reads a student's own vectors and matrices, where the theorem has only sequences.

Each becomes an abbreviation for `rows(...)`. In such a proof a sequence's bare letter is its
column, and `I` is an identity.
"""

import re

from linlab.proofs.syntax.latex_input import END_MATH, MARKERS, MATH
from linlab.proofs.syntax.layout import spelled_out
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import Node

_ONES = "𝟏"
_BOLD_ONE = re.compile(r"\\(?:mathbf|mathbb|mathds|boldsymbol|bm)\s*(?:\{1\}|1)|𝟙")
_SPACE = rf"[ {MARKERS}]"
_KIND = r"(?i:matri(?:x|ce|z)|vect(?:or|eur)|column|colonne|columna|(?:spalten)?vektor|vettore)"
_PARTS = r"(?:entries|components|coordinates|rows|columns)"
# A word, a size such as `n×2`, or "i-th".
_FILLER = (
    rf"{_SPACE}{{0,8}}+(?:n ?[*×x] ?\d|[ni]{_SPACE}{{0,8}}+-\w+"
    r"|(?!(?:and|et|und|ones)\b)(?![a-z](?:bar|hat))[a-zA-Zà-ÿ]{2,}\b(?![(_]))"
)
_CHUNK = r"(?:[^\s,.;:()]|\((?:[^()\n]|\([^()\n]{0,80}\)){0,120}\))++"
_PLAIN = rf"{_CHUNK}(?: [-−+*/=] {_CHUNK}| (?=[a-z][_ᵢ]){_CHUNK})*+"
# Among the words after "vector": what comes next is its general entry or row.
_GIVES_ENTRIES = re.compile(
    rf"{_KIND} (?:of|des?|der)\b|entr|eintr|[ck]omp[oa]|coord|element|\brows?\b|ligne|zeile|fila"
    r"|col[ou][mn]n[ea]?s|spalten\b",
    re.IGNORECASE,
)
_SAYS_MORE = re.compile(r"sum|add|orth|perp|times|multipl|proportion|square|carré", re.IGNORECASE)
_DESCRIBED = re.compile(
    r"(?![aA] (?!be|is|the|ha|la)|y (?:el|la matriz))"  # an article, or the Spanish "and"
    rf"(?<![-+\w'’])(?<![-+] )(?P<name>[A-Za-z])(?={_SPACE})"
    rf"(?P<words>(?:{_FILLER}){{0,4}}?{_SPACE}{{0,8}}+(?:{_KIND}|(?:ha(?:s|ve)|with) {_PARTS})\b"
    rf"(?:{_FILLER}){{0,6}}) {{1,8}}+"
    rf"(?:(?P<ones>ones\b)|{MATH}(?P<math>[^{END_MATH}]{{1,120}}){END_MATH}|(?P<plain>{_PLAIN}))"
    rf"(?P<second> (?:and|et|und|y) {MATH}?[a-z](?:_i)?{END_MATH}?(?=[,.;]))?"
)
_BRACKET = r"\((?:[^()=\n]|\([^()=\n]{0,80}\)){1,200}+\)"
_TRANSPOSE = r"(?: ?(?:'|ᵀ|\^T))?"
_DOTTED = re.compile(rf"(?<==) *+(?:({_BRACKET}){_TRANSPOSE}|(\[\[[^=\n]{{1,200}}?\]\]))")
# `(x_i - xbar)_i`, and `[𝟏, x]`.
_GENERAL_TERM = re.compile(rf"(?<==) *+({_BRACKET})_(?:i\b|\{{i(?:=1)?\}} ?(?:\^\{{?n\}}?)?)")
_SIDE_BY_SIDE = re.compile(rf"(?<==) *+[(\[] *+{_ONES}[ ,|]++([a-z]) *+[)\]]")
_BY_COEFFICIENTS = r"\s*(?:b|β|beta)(?:hat|\u0302)?(?![\w\u0300-\u036f])\s*"
_GRADIENT = re.compile(
    rf"∇\s*_(?:\{{{_BY_COEFFICIENTS}\}}|{_BY_COEFFICIENTS})"
    rf"|\{{\{{\s*∂\s*(\w+)\s*\}}/\{{\s*∂{_BY_COEFFICIENTS}\}}\}}|∂\s*(\w+)\s*/\s*∂{_BY_COEFFICIENTS}"
)
_DOT = re.compile(r"(?<![\w.])(?!i\.e|e\.g)([a-z])\.([a-z])(?!\.?\w)")
_LENGTH = re.compile(r"(?:‖|\|\|)([^‖|=\n]{1,80})(?:‖|\|\|)(\s*(?:\^2|\^\{2\}|²))?")


def with_bold_ones(text: str, theorem: ParsedTheorem) -> str:
    """Keeps the font of `\\mathbf{1}`, which reading LaTeX would drop."""
    return text if theorem.shapes else _BOLD_ONE.sub(f" {_ONES}", text)


def with_columns(text: str, theorem: ParsedTheorem) -> tuple[str, dict[str, Node]]:
    """The text with each such vector defined by a formula, and the names that then go without
    saying. There are none of those if it has no vector.
    """
    if theorem.shapes or len(theorem.counts) != 1:
        return text.replace(_ONES, "1"), {}
    (index,) = theorem.counts
    defined = _DESCRIBED.sub(lambda match: _definition(match, theorem, text), text)
    defined = _DOTTED.sub(_column, defined) if "…" in text else defined
    defined = _SIDE_BY_SIDE.sub(rf" rows(1, \1_{index})", _GENERAL_TERM.sub(r" rows\1", defined))
    if not re.search(r"= ?rows\(", defined):
        return text.replace(_ONES, "1"), {}
    text = re.sub(rf"{_ONES}(?:_\{{?n\}}?|ₙ)?|\b1_\{{?n\b\}}?", " rows(1) ", defined)
    text = _GRADIENT.sub(lambda m: f" ∇{m[1] or m[2] or ''} ", _DOT.sub(r"\1*\2", text))
    text = _LENGTH.sub(lambda m: m[0] if m[2] else f" abs({m[1]})", text)
    names = {
        name[0]: Node("rows", (Node("name", (), text=name),))
        for name in theorem.vocabulary.index_of
        if theorem.vocabulary.exact(name[0]) == name
        and not re.search(rf"(?:Σ|sum)[ (]*{name[0]}\b(?![\u0300-\u036f])", text)
    }
    identity = Node("name", (), text="I")
    sizes = ("I", f"I_{theorem.counts[index]}")
    return text, names | {name: identity for name in sizes if not theorem.vocabulary.exact(name)}


def _definition(match: re.Match[str], theorem: ParsedTheorem, text: str) -> str:
    """`X := rows(1, x_i)` for "X the matrix with rows (1, x_i)", and so on."""
    name, words, second = match["name"], match["words"], match["second"] or ""
    (index,) = theorem.counts
    is_taken = theorem.vocabulary.exact(name) not in (None, f"{name}_{index}")
    if is_taken or not _GIVES_ENTRIES.search(words) or _SAYS_MORE.search(words):
        return match[0]
    row = "1" if match["ones"] else (match["math"] or match["plain"]).strip().replace(_ONES, "1")
    if second and re.search("olumns|olonnes|olumnas|palten", words):
        row, second = f"({row}, {re.findall('[a-z](?:_i)?', second)[-1][0]}_{index})", ""
    term, _, value = row.partition("=")
    is_known = "has" in words and re.search(rf"(?<!\w){name}_\{{?{index}", text)
    if (is_known and not value) or not (match["ones"] or re.search(rf"_\{{?{index}|ᵢ", term)):
        return match[0]
    if value and not re.fullmatch(r"\w+(?:\{\w\})?", term.strip()):
        return match[0]
    entries = term[1:-1] if re.fullmatch(r"\([^()]*,.*\)", term) else term
    before = f"{row}{END_MATH}; {MATH}" if value else ""
    return f"{MATH}{before}{name} := rows({entries}){END_MATH}{second}"


def _column(match: re.Match[str]) -> str:
    """`(x_1, …, x_n)` is a column, with or without its transpose."""
    spelled = spelled_out(match[1] or match[2])
    if not spelled.startswith("rows("):
        return match[0]
    return " " + (spelled.removesuffix("'") if match[1] else spelled)
