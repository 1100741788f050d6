"""The statement and the verdict as HTML fragments, for light and dark themes alike."""

from html import escape

from linlab.proofs.latex import latex
from linlab.proofs.script import Line
from linlab.proofs.statement import Assumption, Statement, Written

_GREEN, _RED = "#2e9b4f", "#e0483e"
_RULE = "1px solid rgba(128,128,128,.35)"
_RELATIONS = {">": ">", "<": "<", ">=": r"\geq", "<=": r"\leq", "!=": r"\neq"}
_LAWS = {
    "transpose": [r"(AB)^{\top} = B^{\top} A^{\top}", r"(A^{-1})^{\top} = (A^{\top})^{-1}"],
    "inverse": [r"A^{-1} A = A\,A^{-1} = I"],
    "E": [r"\mathrm{E}[a\,U + b\,V + c] = a\,\mathrm{E}[U] + b\,\mathrm{E}[V] + c"],
    "sum": [r"\sum (a\,u_i + b\,v_i + c) = a \sum u_i + b \sum v_i + n\,c"],
}


def _math(source: str) -> str:
    # Full-size fractions, but sums at the size of the text.
    source = source.replace(r"\frac", r"\dfrac")
    return f'<span class="math">\\({escape(source)}\\)</span>'


def _code(text: str) -> str:
    style = "background:rgba(128,128,128,.14);color:inherit;padding:1px 4px;border-radius:3px"
    wrap = "pre" if len(text) < 30 else "pre-wrap"
    return f'<code style="{style};white-space:{wrap}">{_plain(text)}</code>'


def _plain(text: str) -> str:
    """Escapes for HTML. A `$` or backslash gets an element of its own, out of MathJax's sight."""
    text = escape("".join(c if c.isprintable() else " " if c.isspace() else "�" for c in text))
    return text.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def _prose(message: str) -> str:
    parts = message.split("`")
    return "".join(_code(part) if place % 2 else _plain(part) for place, part in enumerate(parts))


def _row(*cells: str, style: str = "") -> str:
    return f'<tr style="background:none;{style}">{"".join(cells)}</tr>'


def _cell(content: str, style: str = "", span: int = 1) -> str:
    base = "text-align:left;vertical-align:baseline;padding:4px 10px;border:none;max-width:none"
    return f'<td colspan="{span}" style="{base};{style}">{content}</td>'


def _table(rows: list[str]) -> str:
    style = "border-collapse:collapse;border:none;margin:4px 0;font-size:inherit;table-layout:auto"
    return f'<div style="overflow-x:auto"><table style="{style}">{"".join(rows)}</table></div>'


def _paragraph(content: str) -> str:
    return f'<div style="margin:6px 0">{content}</div>'


def statement_html(statement: Statement) -> str:
    vocabulary = statement.vocabulary

    def equations(name: str, group: list[Written], style: str = "") -> list[str]:
        return [
            _row(
                _cell("" if place else name),
                _cell(_math(" = ".join(latex(side, vocabulary) for side in written.equation))),
                _cell(_code(written.text)),
                style="" if place else f"border-top:{_RULE};{style}",
            )
            for place, written in enumerate(group)
        ]

    rows = [_row(*(_cell(head, "opacity:.7") for head in ("Cite", "Fact", "As you type it")))]
    for name, group in statement.facts.items():
        rows += equations(f"<b>{_code(name)}</b>", group)
    for law in statement.laws:
        keys = sorted(statement.operations & {"E", "sum"}) if law == "linearity" else [law]
        forms = " and ".join(_math(form) for key in keys for form in _LAWS[key])
        cells = _cell(f"<b>{_code(law)}</b>"), _cell(forms, span=2)
        rows.append(_row(*cells, style=f"border-top:{_RULE}"))
    rows += equations("<b>Prove</b>", statement.goals, "border-top-width:3px")
    title = _paragraph(f"<b>{_plain(statement.title)}</b>") if statement.title else ""
    facts = (
        "one fact or label" if statement.limit == 1 else f"up to {statement.limit} facts or labels"
    )
    rule = (
        f"Write one step a line. A step may use algebra, the line above and {facts}, "
        f"cited at its end, as in `by {statement.citable[0]}`."
        if statement.citable
        else "Write one step a line."
    )
    notes = [*_context(statement), _prose(rule)]
    return f"<div>{title}{_table(rows)}{''.join(map(_paragraph, notes))}</div>"


def _context(statement: Statement) -> list[str]:
    """What the names are, and what is assumed of them."""
    vocabulary = statement.vocabulary
    shown = {name: _math(form) for name, form in vocabulary.latex.items()}
    kinds = [
        f"{_math(index)} runs from 1 to {shown[count]}" for index, count in statement.counts.items()
    ]
    for name, shape in statement.shapes.items():
        kinds.append(f"{shown[name]} is " + _math(rf"{shape[0]} \times {shape[1]}"))
    for name, node in statement.notation.items():
        kinds.append(f"{_code(name)} stands for {_math(latex(node, vocabulary))}")
    if random := [shown[name] for name in shown if name in vocabulary.random]:
        kinds.append(f"only {', '.join(random)} {'are' if len(random) > 1 else 'is'} random")
    assumed = [_assumption(statement, assumption) for assumption in statement.assumptions]
    assumed += [f"{_math(latex(node, vocabulary))} is invertible" for node in statement.invertible]
    notes = [f"Here {'; '.join(kinds)}."] if kinds else []
    if assumed:
        notes.append(f"Assumed, with no need to cite: {', '.join(assumed)}.")
    return notes


def _assumption(statement: Statement, assumption: Assumption) -> str:
    first, *rest = (latex(member, statement.vocabulary) for member in assumption.members)
    pairs = zip(assumption.relations, rest, strict=True)
    return _math(first + "".join(f" {_RELATIONS[relation]} {member}" for relation, member in pairs))


def verdict_html(
    statement: Statement, lines: list[Line], broken: Line | None, message: str, ticks: bool
) -> str:
    rows, unread = [], False
    for line in lines:
        if line is broken:
            mark = f'<b style="color:{_RED}" title="refused">✗</b>'
            tint = "background:rgba(224,72,62,.10)"
            rows.append(_line(statement, line, mark, tint))
            explanation = _pointer(line) + _prose(message)
            rows.append(
                _row(_cell("", span=2), _cell(explanation, "max-width:46em", 2), style=tint)
            )
            unread = True
        elif unread:
            rows.append(_line(statement, line, "", "opacity:.5"))
        else:
            tick = f'<b style="color:{_GREEN}" title="follows">✓</b>'
            rows.append(_line(statement, line, tick if ticks else "", ""))
    closing = "" if broken else _paragraph(_prose(message))
    return f"<div>{_table(rows) if rows else ''}{closing}</div>"


def _line(statement: Statement, line: Line, mark: str, style: str) -> str:
    number = _cell(str(line.number), "opacity:.6;text-align:right;padding-right:0")
    if not line.members:
        typed = _pointed(line) if _has_position(line) else _code(line.text[:300])
        return _row(number, _cell(mark), _cell(typed, span=2), style=style)
    chain = " = ".join(latex(member, statement.vocabulary) for member in line.members)
    label = f"{_code(line.label + ':')} " if line.label else ""
    label += f"{_code(line.defines)} stands for " if line.defines else ""
    shown = _math(f"{{}} = {chain}" if line.continues else chain)
    cites = "by " + ", ".join(map(_code, line.cites)) if line.cites else ""
    body = _cell(label + shown, "padding-left:2.5em" if line.continues else "")
    return _row(number, _cell(mark), body, _cell(cites, "white-space:nowrap"), style=style)


def _has_position(line: Line) -> bool:
    return line.fault is not None and line.fault.column is not None


def _pointer(line: Line) -> str:
    """Under a line that was typeset, its text with the fault marked."""
    return _paragraph(_pointed(line)) if line.members and _has_position(line) else ""


def _pointed(line: Line) -> str:
    assert line.fault is not None and line.fault.column is not None
    column, text = line.fault.column, line.text + " "
    spot = f'<b style="background:{_RED};color:#fff">{_plain(text[column : column + 1])}</b>'
    marked = _plain(text[:column]) + spot + _plain(text[column + 1 :])
    return f'<code style="background:none;color:inherit;white-space:pre-wrap">{marked}</code>'
