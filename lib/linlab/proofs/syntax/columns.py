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
_BOLD_ROW = re.compile(
    r"(\\(?:mathbf|boldsymbol|bm)[ {]([a-z])\}?)(?=_i *= *(?:\\left)?[(\[] *1 *,)"
)
_SPACE = rf"[ {MARKERS}]"
_KIND = (
    r"(?i:matri(?:x|ce|z)|(?:n-)?vect(?:ors?|eur)|column|colonne|columna|(?:spalten)?vektor"
    r"|vettore)"
)
_PARTS = r"(?:entries|components|coordinates|rows|columns)"
# A word, a size such as `n×2`, or "i-th".
_FILLER = (
    rf"{_SPACE}{{0,8}}+(?:n ?[*×x] ?\d|[ni]{_SPACE}{{0,8}}+-(?!vector)\w+"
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
    # Not an article, or the Spanish "and".
    rf"(?![aA] (?! *(?:be|is|the|ha|la|{END_MATH}))|y (?:el|la matriz))"
    rf"(?<![-+\w'’])(?<![-+] )(?P<name>[A-Za-z])(?={_SPACE})"
    rf"(?P<words>(?:{_FILLER}){{0,4}}?{_SPACE}{{0,8}}+(?:{_KIND}|(?:ha(?:s|ve)|with) {_PARTS})\b"
    rf"(?:{_FILLER}){{0,6}}) {{1,8}}+"
    rf"(?:(?P<ones>ones\b)|{MATH}(?P<math>[^{END_MATH}]{{1,120}}){END_MATH}|(?P<plain>{_PLAIN}))"
    rf"(?P<second> (?:and|et|und|y) {MATH}?[a-z](?:_i)?{END_MATH}?(?=[,.;]))?"
)
_LETTER = rf"{MATH}? *([A-Za-z]) *{END_MATH}?"
_IN_SPACE = re.compile(
    rf"(?:∈ *|\bin +{MATH}? *)[Rℝ](?: *\^\{{?n\}}?|ⁿ)"
    rf"(?={_SPACE}{{1,8}}+(?:be|ha(?:s|ve)|with|whose|the|denote)\b)"
)
_VALUE = rf"(?:{MATH}[^{END_MATH}]{{1,120}}{END_MATH}|{_PLAIN})"
_ENTRIES = ("entries", "components", "coordinates", "elements")
# "u and v the columns with entries A and B"
_TWO = re.compile(
    rf"(?<![\w'’]){_LETTER}(?:,| and) {_LETTER}"
    rf"((?:{_FILLER}| n-vectors){{0,6}}?{_SPACE}{{1,8}}+(?:{'|'.join(_ENTRIES)})(?: are)?) +"
    rf"({_VALUE})(?:,| and) +({_VALUE})"
)
_BRACKET = r"\((?:[^()=\n]|\([^()=\n]{0,80}\)){1,200}+\)"
_TRANSPOSE = r"(?: ?(?:'|ᵀ|\^T))?"
_DOTTED = re.compile(rf"(?<==) *+(?:({_BRACKET}){_TRANSPOSE}|(\[\[[^=\n]{{1,200}}?\]\]))")
# `(x_i - xbar)_i`, and `[𝟏, x]`.
_GENERAL_TERM = re.compile(rf"(?<==) *+({_BRACKET})_(?:i\b|\{{i(?:=1)?\}} ?(?:\^\{{?n\}}?)?)")
_SIDE_BY_SIDE = re.compile(rf"(?<==) *+[(\[] *+{_ONES}[ ,|]++([a-z]) *+[)\]]")
_CENTRED = re.compile(rf"(?<!\w)[a-z] *[-−] *(?:[a-z](?:bar|\u0304)|[ȳ])[ *·]*{_ONES}")
_BY_COEFFICIENTS = r"\s*(?:b|β|beta)(?:hat|\u0302)?(?![\w\u0300-\u036f])\s*"
_GRADIENT = re.compile(
    rf"∇\s*_(?:\{{{_BY_COEFFICIENTS}\}}|{_BY_COEFFICIENTS})"
    rf"|\{{\{{\s*∂\s*(\w+)\s*\}}/\{{\s*∂{_BY_COEFFICIENTS}\}}\}}|∂\s*(\w+)\s*/\s*∂{_BY_COEFFICIENTS}"
)
_DOT = re.compile(r"(?<![\w.])(?!i\.e|e\.g)([a-z])\.([a-z])(?!\.?\w)")
_LENGTH = re.compile(r"(?:‖|\|\|)([^‖|=\n]{1,80})(?:‖|\|\|)(\s*(?:\^2|\^\{2\}|²))?")


def with_bold_names(text: str, theorem: ParsedTheorem) -> str:
    """Keeps `\\mathbf{1}` and `\\mathbf{x}_i = (1, x_i)` apart from 1 and x_i, since reading LaTeX
    drops the font.
    """
    if theorem.shapes:
        return text
    if "\\" in text and (row := _BOLD_ROW.search(text)):
        text = text.replace(row[1], f" {row[2]}row")
    return _BOLD_ONE.sub(f" {_ONES}", text)


def _markers(match: re.Match[str]) -> str:
    return MATH * (MATH in match[0])


def with_columns(text: str, theorem: ParsedTheorem) -> tuple[str, dict[str, Node]]:
    """The text with each such vector defined by a formula, and the names that then go without
    saying. There are none of those if it has no vector.
    """
    if theorem.shapes or len(theorem.counts) != 1:
        return text.replace(_ONES, "1"), {}
    (index,) = theorem.counts
    defined = _IN_SPACE.sub(_markers, text) if "R" in text or "ℝ" in text else text
    if any(word in text for word in _ENTRIES):
        defined = _TWO.sub(r" \1 \3 \4, and \2 \3 \5", defined)
    defined = _DESCRIBED.sub(lambda match: _definition(match, theorem, text), defined)
    defined = _DOTTED.sub(_column, defined) if "…" in text else defined
    defined = _SIDE_BY_SIDE.sub(rf" rows(1, \1_{index})", _GENERAL_TERM.sub(r" rows\1", defined))
    if not re.search(r"= ?rows\(", defined) and not (_ONES in text and _CENTRED.search(text)):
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


def entry_of(column: Node) -> Node | None:
    """The i-th entry of a sum of multiples of such columns."""
    op, args = column.op, column.args
    if op == "rows":
        return None if args[1:] else Node("group", args, text="(")
    if op not in ("group", "abbreviation", "neg", "add", "mul"):
        return None
    entries = list(map(entry_of, args))
    count = sum(entry is not None for entry in entries)
    if count != (1 if op == "mul" else len(args)) or any(a.op == "transpose" for a in args):
        return None
    parts = tuple(entry or arg for entry, arg in zip(entries, args, strict=True))
    return parts[0] if op == "abbreviation" else Node(op, parts, text=column.text)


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
