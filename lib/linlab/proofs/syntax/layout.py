"""Clears a text of what only dresses it, and spells out what dots abbreviate."""

import re
import unicodedata
from itertools import count

from linlab.proofs import memory
from linlab.proofs.syntax.latex_input import END_MATH, GAP, MARKERS, ROW

# What Python makes of \beta, \frac, \rho and the like in a string that is not raw.
_ESCAPED = re.compile(
    r"[\a\b\f\v](?=[a-z])|\r(?=ho|ight)|\t(?=imes|op\b|ext|heta|au\b|ag\{|frac|ilde|herefore)"
    r"|\n(?=eq\b|abla|onumber|otag\b)"
)
_ESCAPE_LETTER = dict(zip("\a\b\f\v\r\t\n", "abfvrtn", strict=True))
_FULL_WIDTH = str.maketrans("，。：；（）＝＋－、＜＞≦≧≰≱≮≯", ",.:;()=+-,<>≤≥><≥≤")
_DRESS = re.compile(r"#.*|[\ue000-\ue0ff]|`+(?:latex|math|text)?|</?(?:br|p|b|i|em|strong) ?/?>")
_EMPHASIS = re.compile(
    r"(?<![\w)\]}*'])(?:\*\*(?=\S)([^\n]{1,200}?)(?<=\S)\*\*|\*(?=[^\W\d])([^*\n]{1,200})(?<=\S)\*)"
    r"(?![\w(*])"
)
_QUOTE = re.compile(r"^> (?=[^\n]*[=$])|^>$", re.MULTILINE)

_COLUMN_BAR = re.compile(r"(?<!\S)\|(?!\S)")
_LINK = re.compile(r"\[([^\[\]\n]{1,80})\]\((?:/|https?:)[^()\s]*\)")
_ALIAS = re.compile(
    r"\b((?i:let|writ(?:e|ing)|use|notons|note|soit|sei)\s+\$?\\?\w{1,8}\$?)\s+"
    r"(?:for|pour|für|be|denote|stand for)\s+(?:the (?:matrix|vector|sum|quantity|determinant) )?"
    r"(?=\$|[^\s]*[(_'\d^ᵀ⁻]|\w+(?:hat|bar)\b)"
)
_SECOND_ALIAS = re.compile(
    r"\b((?i:writ(?:e|ing)|use) \$?\w{1,8}\$? = [^\s=]{1,30}(?: and|,) \$?\w{1,8}\$?) for "
)
# In France, a transpose is written before its matrix.
_LEFT_TRANSPOSE = re.compile(
    r"(?:(?:\{\}|\\,)\^(?:[tT]|\{(?:[tT]|\\mathrm\{[tT]\})\})(?:\\!)? ?|(?<![\w)])ᵗ)"
    r"(\((?:[^()\n]|\([^()\n]{0,40}\)){1,80}\)|\\\w+(?:\{?\\\w+\}?|\{\w\})?|[^\W\d_]\u0302?)"
)
# A pseudo-inverse, which the student has to define.
_RAISED_PLUS = re.compile(r"(?<=[A-Z])(?:\^\{\s*(?:\+|\\dagger)\s*\}|\^(?:\+|\\dagger|†)|[⁺†])")
_TAG = r"(?:\d{1,2}|[ivx]{1,4}|[*∗]+|[A-D])"
# Dots or dashes that lead to an equation's number, and dots that lead to words.
_LEADER = re.compile(
    rf"(?:…|--|—)[-…—. {GAP}]{{0,80}}+(?=[(\[](?i:eq[a-z]*\.? ?)?{_TAG}[)\]]"
    rf"[ .,{GAP}]*+(?:[\n{END_MATH}{ROW}]|$))|… +(?=QED|[a-z]{{2,}} [a-z])"
)
_DOTTED_SIDE = re.compile(r"\b([LR])\.H\.S\b(?:\.(?= *\W?=))?")
_STARRED = re.compile(r"(?<![\w*])([^\W\d_])\* *=")

_SEMICOLON_MATRIX = re.compile(r"\[([^\[\];=]+(?:;[^\[\];=]+)+)\]")
_MATRIX = re.compile(
    r"\[\s*\[[^\[\]]*\](?:\s*,\s*\[[^\[\]]*\])*\s*\]|[(\[][^()\[\]]*,[^()\[\]]*[)\]]"
)
_FIRST = re.compile(r"_1|_\{1\}|₁")
_NUMBERED = re.compile(r"_\{(\d)\}")
_LAST = re.compile(r"_n|_\{n\}|ₙ")
_BRACKETED = r"[(\[{](?:[^()\[\]{}…]|[(\[{][^()\[\]{}…]{0,80}[)\]}]){0,120}[)\]}]"
_TERM = rf"(?:[^-−+=<>≤≥,…()\[\]{{}}]|{_BRACKETED}){{1,80}}+"
_SERIES = re.compile(
    rf"(?:^|(?<=[+=<>≤≥(\[{{]))(?P<start>(?:{_TERM}\+){{1,3}})\s*…\s*\+(?P<last>{_TERM})"
)
_REPEATED = re.compile(
    r"=\s*(?P<term>[\w²^ ]{1,20}?)\s*\+(?:\s*(?P=term)\s*\+)*\s*…\s*\+\s*(?P=term)\s*(?==)"
)
_RAISED_LETTERS = re.compile(r"(?<=e)[⁺⁻⁽⁾⁰¹²³⁴-⁹]*[ᵃ-ᵡᶜᶠᶻʰ-ʸˡˢˣⁿⁱ][⁺⁻⁽⁾⁰¹²³⁴-⁹ᵃ-ᵡᶜᶠᶻʰ-ʸˡˢˣⁿⁱ]*")
_GRADIENT = re.compile(r"(?<!\\)\bgrad(?: (\w{1,8})|\((\w{1,8})\))(?= *=)")
_BASE = re.compile(r"log_\{?(\w)(?:\}|\b)")
_INVERSE_LOGIT = re.compile(r"logit *(?:\^(?:-1|\{-1\}|\(-1\))|⁻¹) *(?=\()")
_CONDITIONAL = re.compile(r"\s*\|\s*[XZx]\s*(?=[)\]])")


def undressed(text: str) -> str:
    """The text without comments and Markdown's emphasis, from its first line that is not blank."""
    text = _ESCAPED.sub(lambda match: "\\" + _ESCAPE_LETTER[match[0]], text)
    text = text.encode("utf-8", "replace").decode("utf-8").translate(_FULL_WIDTH)
    text = "\n".join(map(_without_columns, text.lstrip("\ufeff").strip().splitlines()))
    text = _QUOTE.sub("", _DRESS.sub("", _LINK.sub(r"\1", text) if "](" in text else text))
    text = _ALIAS.sub(r"\1 = ", _RAISED_PLUS.sub("plus ", text)).replace("%*%", "*")
    text = text.replace("″", "''")
    if " for " in text:
        text = _SECOND_ALIAS.sub(r"\1 = ", text)
    if "\\" in text or "ᵗ" in text or "{}" in text:
        text = _LEFT_TRANSPOSE.sub(r" \1' ", text)
    text = _RAISED_LETTERS.sub(lambda m: f"^({unicodedata.normalize('NFKC', m[0])})", text)
    for letter in dict.fromkeys(_STARRED.findall(text) if "* =" in text or "*=" in text else ()):
        text = re.sub(rf"(?<![^\W\d]){letter}\*(?= *[)=,^²]|\.\s)", f"{letter}star", text)
    if "grad" in text or "SUM" in text:
        text = _GRADIENT.sub(r"∇\1\2", re.sub(r"\bSUM(?![A-Za-z])", "sum", text))
    return re.sub(r"\.\.\.+|[⋯⋮]", "…", _EMPHASIS.sub(lambda m: m[1] or m[2], text))


def with_plain_tags(document: str) -> str:
    """The text with a gap for the dots of `a = b …(1)`, and `LHS` for `L.H.S.`"""

    def gap(leader: re.Match[str]) -> str:
        before = document[: leader.start()][-40:].rstrip(f" {MARKERS}")
        return leader[0] if before.endswith(tuple("+-−*,=")) else " ; "

    if "…" in document or "--" in document or "—" in document:
        document = _LEADER.sub(gap, document)
    return _DOTTED_SIDE.sub(r"\1HS", document) if ".H.S" in document else document


def _without_columns(row: str) -> str:
    """A row of a table, with a stop for each bar that parts its cells."""
    if "|" not in row:
        return row
    bars = [bar.start() for bar in _COLUMN_BAR.finditer(row[:2_000])]
    bars = [at for at in bars if sum(map(row[:at].count, "([{")) <= sum(map(row[:at].count, ")]}"))]
    if not bars or not (len(bars) % 2 or (row.startswith("| ") and len(bars) > 2)):
        return row
    if len(bars) == 1 and row[: bars[0]].endswith("  ") and "=" in row[: bars[0]]:
        # After a formula comes a reason, or in German schools what is done next: `| :2`.
        before, after = row[: bars[0]], row[bars[0] + 1 :]
        return before if re.match(r" *[-−+:·*/]", after) else f"{before};{after}"
    return "".join(":" if place in bars else character for place, character in enumerate(row))


@memory.cached
def spelled_out(formula: str) -> str:
    """A formula with `[a, b; c, d]`, `x_1 + … + x_n`, `E(y | X)` and their like in one notation."""
    if "|" in formula and formula.count("|") == len(_CONDITIONAL.findall(formula)):
        formula = _CONDITIONAL.sub("", formula)
    if "logit" in formula:
        formula = _INVERSE_LOGIT.sub("expit", formula)
    if "log_" in formula:
        formula = _BASE.sub(r"(1/log(\1)) log ", formula)
    if ";" in formula:
        formula = _SEMICOLON_MATRIX.sub(_by_rows, formula)
    if "…" in formula:
        formula = _MATRIX.sub(_dotted_matrix, _SERIES.sub(_series, _REPEATED.sub("", formula)))
    return formula


def _by_rows(match: re.Match[str]) -> str:
    rows = [row.strip() for row in match[1].split(";")]
    if "," not in match[1] and len({len(row.split()) for row in rows}) == 1:
        rows = [row if re.search(r"\s[-+*/]\s", row) else ", ".join(row.split()) for row in rows]
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"


def _general(first: str, last: str) -> str | None:
    """The i-th term, if these are the first and the n-th."""
    term = _FIRST.sub("_i", first)
    return term if term.split() == _LAST.sub("_i", last).split() else None


def _series(match: re.Match[str]) -> str:
    """The sum, from the term with a 1. Each term between that and the dots must be the next."""
    terms = re.findall(rf"({_TERM})\+", match["start"])
    for place, first in enumerate(terms):
        term = _general(first, match["last"])
        written = ("".join(_NUMBERED.sub(r"_\1", _with_digits(t)).split()) for t in terms[place:])
        expected = ("".join((term or "").replace("_i", f"_{n}").split()) for n in count(1))
        if term and all(a == b for a, b in zip(written, expected, strict=False)):
            return "".join(f"{other}+" for other in terms[:place]) + f" sum({term}) "
    return match[0]


def _with_digits(term: str) -> str:
    return term.translate(str.maketrans({"₁": "_1", "₂": "_2", "₃": "_3"}))


def _dotted_matrix(match: re.Match[str]) -> str:
    inside = match[0][1:-1]
    rows = [row.split(",") for row in re.findall(r"\[([^\[\]]*)\]", inside) or [inside]]
    columns = [list(column) for column in zip(*rows, strict=False)]
    for lines, suffix in ((rows, ""), (columns, "'")):
        dotted = any(all(cell.strip() in ("…", "") for cell in line) for line in lines)
        if dotted and (row := _general(",".join(lines[0]), ",".join(lines[-1]))):
            return f"rows({row}){suffix}"
    return match[0]
