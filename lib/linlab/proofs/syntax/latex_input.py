"""Rewrites LaTeX in the plain notation that the lexer reads.

What is only layout is dropped. What separates formulas is kept as private characters.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from linlab.proofs import memory
from linlab.proofs.faults import TooLarge
from linlab.proofs.syntax.names import GREEK

# Mathematics starts and ends; a row ends; a wide space; a newline that means nothing.
MATH, END_MATH, ROW, GAP, WRAP = "\ue000", "\ue001", "\ue002", "\ue003", "\ue004"
_COLUMN = "\ue005"
# Around what is under a brace, and after the name that the brace gives it.
_BRACE, _NAMED, _END_BRACE = "\ue006", "\ue007", "\ue008"
MARKERS = MATH + END_MATH + ROW + GAP + WRAP + _COLUMN

_DISPLAYS = "align|aligned|alignat|flalign|split|equation|eqnarray|gather|gathered|multline"
_SPAN = re.compile(
    r"\$\$(?P<a>.+?)\$\$|\\\[(?P<b>.+?)\\\]"
    rf"|(?P<c>\\begin\{{(?P<name>(?:{_DISPLAYS})\*?)\}}.*?\\end\{{(?P=name)\}})"
    r"|\$(?P<d>(?:[^$\n]|\n(?!\s*\n))+?)\$|\\\((?P<e>.+?)\\\)",
    re.DOTALL,
)
_ORDINARY = re.compile(r"(?: *[^\s\\{}\[\]%$])+")
_MAX_OPENINGS = 400
_BARE_LATEX = re.compile(r"(?:\\begin\{(\w+)\}(?s:.*?)\\end\{\1\}|[^\n])+")


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


_SYMBOLS = {
    **_each("cdot times ast bullet", "*"),
    **_each("le leq leqq leqslant ngtr", "<="),
    **_each("ge geq geqq geqslant nless", ">="),
    **_each("ngeq ngeqslant lneq lneqq", "<"),
    **_each("nleq nleqslant gneq gneqq", ">"),
    **{"ll": " ≪ ", "gg": " ≫ ", "lesssim": " ≲ ", "gtrsim": " ≳ "},
    **_each("ne neq", "!="),
    **_each("coloneqq triangleq equiv doteq", ":="),
    **_each("Rightarrow Longrightarrow implies therefore to rightarrow longrightarrow", " ⇒ "),
    **_each("Leftrightarrow Longleftrightarrow iff Leftarrow Longleftarrow impliedby", " ⇔ "),
    **_each("dots ldots cdots vdots ddots dotsc dotsb", "…"),
    **_each("top intercal prime", "'"),
    **_each("vert lvert rvert mid", "|"),
    **_each("| Vert lVert rVert", "‖"),
    **_each("quad qquad hfill", GAP),
    **_each("\\ newline cr", ROW),
    **_each("{ lbrace lbrack", "("),
    **_each("} rbrace rbrack", ")"),
    **_each("forall exists because land wedge", " ; "),
    **_each("approx simeq cong", " ≈ "),
    **{"in": " ∈ ", "notin": " ∉ ", "sim": " ∼ ", "propto": " ∝ ", "perp": " ⊥ ", "succeq": " ⪰ "},
    **_each("square blacksquare Box qed qedhere checkmark", " ∎ "),
    **_each(", ; : ! > displaystyle textstyle nonumber notag hline", " "),
    **_each("left right middle limits nolimits rm bf it", ""),
    **{big + side: "" for big in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")},
    **{f"var{name}": f" {name}" for name in GREEK.values()},
    **{"lt": "<", "gt": ">", "div": "/", "eqqcolon": "=:", "sum": " Σ", "_": "_", "%": "%"},
    **{"otimes": "⊗", "odot": "⊙", "oplus": "⊕", "oslash": "⊘", "circ": "∘"},
    **{"prod": " ∏", "int": " ∫", "langle": "⟨", "rangle": "⟩"},
    **{"pm": "±", "mp": "∓", "partial": " ∂", "nabla": " ∇", " ": " ", "\n": WRAP},
}
_ACCENTS = {**_each("hat widehat", "hat"), **_each("bar overline", "bar")}
_ACCENTS |= _each("tilde widetilde", "tilde")
_FONTS = "mathrm mathbf mathbb mathit mathsf mathcal mathtt boldsymbol bm pmb operatorname vec"
_WRAPPERS = "boxed underline cancel bcancel underbrace overbrace"
_TEXTS = "text textrm textit textbf textsf textnormal texttt mbox emph intertext shortintertext"
_DROPPED = "label ref eqref hspace vspace phantom color"
_FRACTIONS = "frac dfrac tfrac cfrac"
_OVERLAYS = "overset underset stackrel textcolor"
_ARGUMENTS = {
    **dict.fromkeys(_ACCENTS, "{"),
    **_each(f"{_FONTS} {_WRAPPERS} {_TEXTS} {_DROPPED}", "{"),
    **_each(f"{_FRACTIONS} {_OVERLAYS} binom", "{{"),
    **{"sqrt": "[{", "tag": "*{", "operatorname": "*{"},
}
_ROW_SPACING = re.compile(r"(?<=\\\\)\[[-\d.]+ ?(?:pt|mm|cm|em|ex)\]|(?<=\\left)\.|(?<=\\right)\.")
# A set's braces become brackets, so another sign keeps it from being read as an interval.
IN_SET = "∊"
_BEFORE_SET = re.compile(r"(?:\\in|∈)(?=\s*(?:\\left|\\[bB]igg?l?)?\s*\\(?:\{|lbrace))")
_NEGATED = re.compile(r"\\not *([<>=]|\\[lg]eq?(?:slant)?(?![a-z]))")
_OPPOSITE = {"<": ">=", ">": "<=", "=": "!=", "\\le": ">", "\\ge": "<"}

_BRACED = re.compile(f"{_BRACE}([^{_BRACE}{_NAMED}]*){_NAMED}([^{_END_BRACE}]*){_END_BRACE}")
_LAST_MEMBER = re.compile(
    rf"(?<==)(?:_\{{[^{{}}]*\}}|[^=<>,.;⇒⇔∎{ROW}{END_MATH}{GAP}])++(?![=<>]|[.,]\w|{ROW}\s*[-+])"
)


def plain_document(text: str, is_name: Callable[[str], bool]) -> str:
    """Markdown with each formula rewritten, between MATH and END_MATH, and on its own lines."""
    if len(re.findall(r"\\(?:begin|[\[(])", text)) > _MAX_OPENINGS:
        raise TooLarge("it has too many formulas")

    def outside(prose: str) -> str:
        def row(match: re.Match[str]) -> str:
            if "\\" not in match[0]:
                return match[0]
            return _same_lines(plain(match[0].replace("%", r"\%"), is_name), match[0])

        return _BARE_LATEX.sub(row, prose.replace("$", " ")) if "\\" in prose else prose

    pieces, position = [], 0
    for span in _SPAN.finditer(text):
        source = span["a"] or span["b"] or span["c"] or span["d"] or span["e"]
        formula = _same_lines(MATH + plain(source, is_name), source) + END_MATH
        is_display = span.lastgroup not in ("d", "e")
        pieces += [outside(text[position : span.start()]), ROW if is_display else "", formula]
        position = span.end()
    return "".join([*pieces, outside(text[position:])]).replace("$", " ")


def _same_lines(rewritten: str, source: str) -> str:
    return rewritten + WRAP * (source.count("\n") - rewritten.count(WRAP))


@memory.cached
def plain(latex: str, is_name: Callable[[str], bool]) -> str:
    """One formula in plain notation. `is_name` tells `\\text{RSS}` from a remark."""
    if not re.search(r"[\\_^&~{%]", latex):
        return latex.replace("\n", WRAP)
    try:
        if "\\not" in latex:
            latex = _NEGATED.sub(lambda m: f" {_OPPOSITE[m[1][:3]]} ", latex)
        latex = _BEFORE_SET.sub(f" {IN_SET} ", _ROW_SPACING.sub("", latex))
        walker = _walker()(latex, _context(), tolerant_parsing=True)
        text = _Rewriter(is_name).nodes(walker.get_latex_nodes()[0])
    except RecursionError:
        raise TooLarge("the expression is nested too deeply") from None
    # `&` only aligns, unless it starts another column of formulas.
    text = re.sub(rf"(?<=[=<>⇒⇔])\s*{_COLUMN}|{_COLUMN}(?=\s*[-+=<>!:*)])", " ", text)
    text = text.replace(_COLUMN, GAP)
    return _with_names_of_braces(text) if _BRACE in text else text


def _with_names_of_braces(text: str) -> str:
    """A row that ends in `\\underbrace{a}_{A} + b` goes on to say that this is `A + b`."""

    def renamed(member: re.Match[str]) -> str:
        named = _BRACED.sub(r" \2 ", member[0]).replace(WRAP, " ")
        is_whole = sum(map(named.count, "([{")) == sum(map(named.count, ")]}"))
        return f"{member[0]} = {named}" if _BRACE in member[0] and is_whole else member[0]

    text = _LAST_MEMBER.sub(renamed, text)
    return re.sub(f"{_NAMED}[^{_END_BRACE}]*{_END_BRACE}|{_BRACE}", "", text)


@cache
def _walker() -> Any:
    from pylatexenc.latexwalker import LatexToken, LatexWalker

    class Walker(LatexWalker):
        def get_token(self, pos: int, **options: Any) -> Any:
            """In a list of nodes, ordinary characters are taken together, which is quicker."""
            is_in_list = options.keys() == {"include_brace_chars", "parsing_state"}
            if is_in_list and (run := _ORDINARY.match(self.s, pos)):
                return LatexToken("char", run[0], pos, len(run[0]), "")
            return super().get_token(pos, **options)

    return Walker


@cache
def _context() -> Any:
    from pylatexenc import macrospec

    context = macrospec.LatexContextDb()
    context.add_context_category(
        "proofs",
        macros=[macrospec.MacroSpec(name, spec) for name, spec in _ARGUMENTS.items()],
        environments=[macrospec.EnvironmentSpec(name, "{") for name in ("array", "alignat")],
    )
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    return context


class _Rewriter:
    def __init__(self, is_name: Callable[[str], bool]) -> None:
        self._is_name = is_name
        self._in_script = 0

    def nodes(self, nodes: Sequence[Any]) -> str:
        """Rewrites a list of nodes. A subscript is put before a superscript."""
        pending: list[Any] = []
        for node in reversed(nodes):
            chars = getattr(node, "chars", None)
            pending += [node] if chars is None else re.findall(r"[_^]|[^_^]+", chars)[::-1]
        done: list[str] = []
        last, raised = None, False
        while pending:
            item = pending.pop()
            if not isinstance(item, str) or item not in ("_", "^"):
                done.append(self._node(item))
                last, raised = item, False
                continue
            script = self._script(item, pending)
            if not done:
                continue
            if getattr(last, "macroname", "") in ("underbrace", "overbrace"):
                name = re.sub(r"^[_^]\{?\s*=?|\}?\s*$", "", script)
                if re.fullmatch(r"\w{2,}", name) and self._is_name(name):
                    done[-1] = f"{_BRACE}{done[-1]}{_NAMED}{name}{_END_BRACE}"
                continue
            if raised and item == "_":
                done.insert(-1, script.rstrip())
                done[-1] += " "
            else:
                done[-1] = done[-1].rstrip()
                done.append(script)
            raised = item == "^" and (script != "'" or raised)
        return "".join(done)

    def _script(self, sign: str, pending: list[Any]) -> str:
        while pending and isinstance(pending[-1], str) and not pending[-1].strip():
            pending.pop()
        if not pending:
            return sign
        item = pending.pop()
        if isinstance(item, str):
            # Without braces, `t_slope` and `^-1` keep the meaning that they have in plain text.
            match = re.match(r"\s*(\w*)" if sign == "_" else r"\s*(-?[\d.]*\d|TSS|[\w*]|)", item)
            assert match is not None
            rest = item[match.end() :]
            following = [each for each in pending[-1:] if isinstance(each, str)]
            if sign == "_" and re.fullmatch("[i-l][a-z]", item) and following == ["_"]:
                pending.append(item[1])  # as in `d_id_j`
                return f"_{item[0]} "
            if sign == "_" and re.match(r"[i-l][A-Z](?![A-Z])", item):
                pending.append(item[1:])  # as in `k_jE[y_j]`
                return f"_{item[0]} "
            pending += filter(None, [rest])
            if (
                match[1] in ("n", "k")
                and rest[:1].isdigit()
                and not self._is_name(match[1] + rest[0])
            ):
                return f"{sign}{match[1]} "  # as in `\sum_{i=1}^n2x_i`
            return {"^T": "'", "^t": "'", "^*": "star"}.get(sign + match[1], sign + match[1])
        self._in_script += 1
        inner = self._inside(item).strip()
        self._in_script -= 1
        if sign == "^" and inner in ("'", "T", "t", "⊤"):
            return "'"
        if sign == "^" and (starred := re.fullmatch(r"(?:\*|star) *(['T])?", inner)):
            return "star'" if starred[1] else "star "
        if sign == "_" and not inner.strip(" *."):
            return " "  # the dots of a grand mean
        if sign == "_" or (re.fullmatch("[A-Za-z]{3,}", inner) and not self._is_name(inner)):
            return "_{" + re.sub("[ _{}*.]", "", inner) + "} "
        return f"^{{{inner}}} "

    def _inside(self, node: Any) -> str:
        if node is None:
            return ""
        return self.nodes(node.nodelist) if hasattr(node, "delimiters") else self._node(node)

    def _node(self, node: Any) -> str:
        text = node if isinstance(node, str) else getattr(node, "chars", None)
        if text is not None:
            return text.replace("\n", WRAP).replace("&", _COLUMN).replace("~", " ")
        if hasattr(node, "macroname"):
            space = node.macro_post_space.replace("\n", WRAP)
            arguments = node.nodeargd.argnlist if node.nodeargd else []
            if node.macroname in _ARGUMENTS:
                missing = len(_ARGUMENTS[node.macroname]) - len(arguments)
                return self._command(node.macroname, [*arguments, *[None] * missing])
            return _SYMBOLS.get(node.macroname, f" {node.macroname}") + space
        if hasattr(node, "environmentname"):
            return self._environment(node.environmentname.rstrip("*"), self.nodes(node.nodelist))
        if not hasattr(node, "nodelist"):
            return WRAP  # a comment
        inner = self.nodes(node.nodelist)
        is_word = re.fullmatch(r"\s*(?:\w*|[-+=<>,'])\s*", inner)
        # Braces print nothing, so `a {+ b}` is a sum.
        is_term = inner.lstrip().startswith(("+", "-"))
        return f" {inner.strip()} " if is_word or is_term else f"{{{inner}}}"

    def _command(self, name: str, arguments: list[Any]) -> str:
        if name in _DROPPED.split():
            return " "
        if name in _TEXTS.split() or name == "tag":
            return self._text(name, arguments[-1])
        *first, last = (self._inside(argument).strip() for argument in arguments)
        if name in _ACCENTS:
            return f" {last}{_ACCENTS[name]}" + ("" if last[-1:].isalpha() else " ")
        if name in _FRACTIONS.split():
            return f" {{{{{first[0]}}}/{{{last}}}}}"
        if name == "binom":
            return f" [[{first[0]}], [{last}]]"
        if name == "sqrt":
            return f" {{{last}}}^{{1/{first[0].strip('{}')}}}" if first[0] else f" sqrt{{{last}}}"
        return f" {last} "

    def _text(self, name: str, argument: Any) -> str:
        source = argument.latex_verbatim().strip("{}") if argument else ""
        words = re.sub(r"\$[^$]*\$|\\\(.*?\\\)|\\\w+|[^\w\s,.]", " ", source).replace("\n", WRAP)
        if name == "tag":
            return f"{END_MATH} ({words.strip() or '*'}) {MATH}"
        if re.fullmatch(r"\s*[-+*/]\s*\d+\s*", source):
            return source
        is_name = source in ("LHS", "RHS") or self._is_name(source)
        if self._in_script or (source == words.strip() and is_name):
            return f" {words} "
        return f"{END_MATH} {words} {MATH}"

    def _environment(self, name: str, body: str) -> str:
        if name == "cases" or (name == "array" and "=" in body) or re.fullmatch(_DISPLAYS, name):
            return f"{ROW}{body}{ROW}" if name in ("cases", "array") else body
        if not name.endswith(("matrix", "array")):
            return body
        rows = [row for row in body.replace(WRAP, " ").split(ROW) if row.strip()]
        matrix = ", ".join(f"[{row.replace(_COLUMN, ',').strip()}]" for row in rows)
        return f" det([{matrix}])" if name == "vmatrix" else f" [{matrix}]"
