"""The statement and the verdict as HTML fragments, for light and dark themes alike."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from linlab.proofs.faults import Fault
from linlab.proofs.feedback.latex import abbreviation_latex, chain_latex, latex
from linlab.proofs.feedback.pointing import as_typed
from linlab.proofs.report import Mark
from linlab.proofs.syntax.lines import Line
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem, Written
from linlab.proofs.syntax.parser import Chain

_GREEN, _AMBER, _RED = "#2e9b4f", "#c98500", "#e0483e"
_RULE = "1px solid rgba(128,128,128,.35)"
_MARKS: dict[Mark, tuple[str, str, str]] = {
    "follows": ("✓", _GREEN, "follows"),
    "refused": ("✗", _RED, "refused"),
    "carried": ("(✓)", _AMBER, "follows from a line that was refused"),
    "unneeded": ("○", _AMBER, "not shown, and not needed"),
    "aside": ("–", "inherit", "claims nothing"),
    "unchecked": ("", "inherit", ""),
}
_LAWS = {
    "transpose": [r"(AB)^{\top} = B^{\top} A^{\top}", r"(A^{-1})^{\top} = (A^{\top})^{-1}"],
    "inverse": [r"A^{-1} A = A\,A^{-1} = I"],
    "cyclic": [r"\mathrm{tr}(AB) = \mathrm{tr}(BA)"],
    "E": [r"\mathrm{E}[a\,U + b\,V + c] = a\,\mathrm{E}[U] + b\,\mathrm{E}[V] + c"],
    "sum": [r"\sum (a\,u_i + b\,v_i + c) = a \sum u_i + b \sum v_i + n\,c"],
}


class Row(NamedTuple):
    """A line of the verdict. Text to type stands in `backticks` in the note."""

    line: Line
    mark: Mark
    fault: Fault | None = None
    note: str = ""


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
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " if c.isspace() else "�" for c in text)
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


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


def statement_html(theorem: ParsedTheorem) -> str:
    vocabulary = theorem.vocabulary

    def formula(written: Written) -> str:
        """On one line, since the second half of a broken equation can read as another."""
        chain = Chain(False, [*written.equation], [written.claim.relation])
        return f'<div style="width:max-content">{_math(chain_latex(chain, vocabulary))}</div>'

    def equations(name: str, group: list[Written], style: str = "") -> list[str]:
        return [
            _row(
                _cell("" if place else name),
                _cell(formula(written)),
                _cell(_code(written.text)),
                style="" if place else f"border-top:{_RULE};{style}",
            )
            for place, written in enumerate(group)
        ]

    rows = [_row(*(_cell(head, "opacity:.7") for head in ("Name", "Fact", "As you type it")))]
    for name, group in theorem.facts.items():
        rows += equations(f"<b>{_code(name)}</b>", group)
    for law in theorem.laws:
        keys = sorted(theorem.operations & {"E", "sum"}) if law == "linearity" else [law]
        forms = " and ".join(_math(form) for key in keys for form in _LAWS[key])
        cells = _cell(f"<b>{_code(law)}</b>"), _cell(forms, span=2)
        rows.append(_row(*cells, style=f"border-top:{_RULE}"))
    rows += equations("<b>Prove</b>", theorem.goals, "border-top-width:3px")
    title = _paragraph(f"<b>{_plain(theorem.title)}</b>") if theorem.title else ""
    notes = _context(theorem)
    return f"<div>{title}{_table(rows)}{''.join(map(_paragraph, notes))}</div>"


def _context(theorem: ParsedTheorem) -> list[str]:
    """What the names are, and what is assumed of them."""
    vocabulary = theorem.vocabulary
    shown = {name: _math(form) for name, form in vocabulary.latex.items()}
    kinds = [
        f"{_math(index)} runs from 1 to {shown[count]}" for index, count in theorem.counts.items()
    ]
    for shape, names in _alike(theorem.shapes, shown).items():
        if shape != (1, 1):
            kinds.append(_are(names, _math(rf"{shape[0]} \times {shape[1]}")))
    for name, node in theorem.notation.items():
        kinds.append(f"{_code(name)} stands for {_math(latex(node, vocabulary))}")
    for variables, names in _alike(theorem.functions, shown).items():
        noun = "functions" if names[1:] else "a function"
        kinds.append(_are(names, f"{noun} of {joined([shown[v] for v in variables])}"))
    kinds += [f"the {shown[name]} are independent" for name in theorem.independent]
    if random := [shown[name] for name in shown if name in vocabulary.random]:
        kinds.append(f"only {_are(random, 'random')}")
    # To the checker π is a name like any other, but a reader knows its sign.
    worth_saying = (
        a
        for a in theorem.assumptions
        if (a.members[0].text, *a.relations, a.members[1].text) != ("pi", ">", "0")
    )
    assumed = [_math(chain_latex(assumption, vocabulary)) for assumption in worth_saying]
    assumed += [f"{_math(latex(node, vocabulary))} is invertible" for node in theorem.invertible]
    notes = [f"Here {'; '.join(kinds)}."] if kinds else []
    if assumed:
        notes.append(f"Assumed: {', '.join(assumed)}.")
    return notes


def _alike(
    traits: Mapping[str, Sequence[Any]], shown: dict[str, str]
) -> dict[tuple[Any, ...], list[str]]:
    """The typeset names that share each shape, or each list of variables."""
    groups: dict[tuple[Any, ...], list[str]] = {}
    for name, trait in traits.items():
        groups.setdefault(tuple(trait), []).append(shown[name])
    return groups


def joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _are(names: list[str], what: str) -> str:
    return f"{joined(names)} {'are' if names[1:] else 'is'} {what}"


def verdict_html(theorem: ParsedTheorem, rows: list[Row], closing: str) -> str:
    shown = []
    for row in rows:
        tint = "background:rgba(224,72,62,.10)" if row.fault else ""
        shown.append(_line(theorem, row, tint))
        if row.fault:
            has_pointer = row.line.chain.members and row.fault.column is not None
            pointer = _paragraph(_pointed(row.line, row.fault)) if has_pointer else ""
            explanation = _cell(pointer + _prose(row.fault.message), "max-width:46em", 2)
            shown.append(_row(_cell("", span=2), explanation, style=tint))
    table = _table(shown) if shown else ""
    return f"<div>{table}{_paragraph(_prose(closing)) if closing else ''}</div>"


def _line(theorem: ParsedTheorem, row: Row, style: str) -> str:
    line, (sign, colour, title) = row.line, _MARKS[row.mark]
    number = _cell(str(line.number), "opacity:.6;text-align:right;padding-right:0")
    mark = _cell(f'<b style="color:{colour}" title="{title}">{sign}</b>', "text-align:center")
    if line.chain.members:
        named = f"{abbreviation_latex(line.defines)} := " if line.defines else ""
        body = _math(named + chain_latex(line.chain, theorem.vocabulary))
    elif row.fault and row.fault.column is not None:
        body = _pointed(line, row.fault)
    else:
        body = _code(" ".join(line.text[:300].split()))
    indent = "padding-left:2.5em" if line.chain.continues else ""
    notes = [row.note, "your entries, read as matrices" * line.chain.had_entries]
    note = _cell(_prose("; ".join(filter(None, notes))), "opacity:.8;min-width:9em")
    return _row(number, mark, _cell(body, indent), note, style=style)


def _pointed(line: Line, fault: Fault) -> str:
    """The line as it was typed, with the place of its fault marked."""
    text, column = as_typed(line, fault.column or 0)
    text += " "
    before, after = (re.sub(r"\s+", " ", part) for part in (text[:column], text[column + 1 :]))
    spot = f'<b style="background:{_RED};color:#fff">{_plain(text[column : column + 1])}</b>'
    marked = _plain(before) + spot + _plain(after)
    return f'<code style="background:none;color:inherit;white-space:pre-wrap">{marked}</code>'
