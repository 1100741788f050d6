"""Typesets a tree as LaTeX. Only names and digits reach the output."""

from __future__ import annotations

import re

from linlab.proofs import memory
from linlab.proofs.syntax.entries import SIZE, letters_of
from linlab.proofs.syntax.functions import FUNCTIONS
from linlab.proofs.syntax.indices import free_letters
from linlab.proofs.syntax.names import Vocabulary, default_latex, spelling
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.tree import Node

RELATIONS = {"=": "=", ">": ">", "<": "<", ">=": r"\geq", "<=": r"\leq", "!=": r"\neq"}
RELATIONS |= {"≈": r"\approx"}


def abbreviation_latex(name: str) -> str:
    """A student's own name, from which all but letters and digits are dropped."""
    base, _, subscript = re.sub(
        "([ᵢⱼ₀-₉]+)", r"_\1", name.lstrip("=?").partition("#")[0]
    ).partition("_")
    base, subscript = (re.sub("[^A-Za-z0-9]", "", spelling(part)) for part in (base, subscript))
    return default_latex(f"{base or 'u'}_{subscript}" if subscript else base or "u")


def chain_latex(chain: Chain, vocabulary: Vocabulary) -> str:
    members = [latex(member, vocabulary) for member in chain.members]
    first, *rest = ["{}", *members] if chain.continues else members
    pairs = zip(chain.relations, rest, strict=True)
    return first + "".join(f" {RELATIONS[relation]} {member}" for relation, member in pairs)


@memory.cached
def latex(node: Node, vocabulary: Vocabulary) -> str:
    def show(node: Node) -> str:
        op, args = node.op, node.args
        if op == "number":
            return node.text
        if op == "name" and "@" in node.text:
            name, letter = node.text.split("@")
            return re.sub(r"[a-z](?=\}?$)", letter, vocabulary.latex[name])
        if op in ("distinct", "symmetric"):
            return show(args[0])
        if op == "diff":
            return derivative(node)
        if op == "name":
            return vocabulary.latex.get(node.text) or abbreviation_latex(node.text)
        if op == "abbreviation":
            return abbreviation_latex(node.text)
        if op == "group" and (letters := letters_of(node)):
            return f"{{{base(args[0])}}}_{{{letters}}}"
        if op == "group":
            inner = args[0].bare()
            return show(inner) if node.text == "{" and is_fraction(inner) else bracketed(inner)
        if op == "add":
            return show(args[0]) + "".join(
                f" - {show(term.args[0])}" if term.op == "neg" else f" + {show(term)}"
                for term in args[1:]
            )
        if op == "neg":
            return "-" + show(args[0])
        if op == "mul":
            return product(tuple(factor for factor in args if factor.text != SIZE) or args)
        if op == "pow":
            return f"{base(args[0])}^{{{show(args[1].bare())}}}"
        if op == "sum":
            return summation(node)
        if op == "matrix":
            return matrix([" & ".join(map(show, row.args)) for row in args])
        if op == "rows":
            dots = " & ".join([r"\vdots"] * len(args))
            return matrix([dots, " & ".join(map(show, args)), dots])
        template, inside = FUNCTIONS[op].latex, ", ".join(show(arg.bare()) for arg in args)
        if template.startswith("#"):
            return base(args[0]) + template[1:]
        return template.replace("#", fence("@", "[]" if op == "E" else "()", inside)).replace(
            "@", inside
        )

    def fence(inside: str, pair: str = "()", measured: str = "") -> str:
        tall = any(command in (measured or inside) for command in (r"\frac", r"\sum", r"\begin"))
        return rf"\left{pair[0]}{inside}\right{pair[1]}" if tall else pair[0] + inside + pair[1]

    def bracketed(node: Node) -> str:
        return fence(show(node.bare()))

    def is_fraction(node: Node) -> bool:
        return node.op == "mul" and node.args[-1].op == "over"

    def base(node: Node) -> str:
        shown = show(node.bare())
        simple = node.bare().op in (
            "name",
            "abbreviation",
            "number",
            "matrix",
            "abs",
            "Var",
            "Cov",
            "E",
        )
        return shown if simple and (node.bare().op != "name" or "^" not in shown) else fence(shown)

    def matrix(rows: list[str]) -> str:
        return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"

    def derivative(node: Node) -> str:
        name = node.text.removeprefix("sqrt(").removesuffix(")")
        below = vocabulary.latex.get(name, "")
        below = rf"\partial {below}" if name == node.text else rf"\partial \sqrt{{{below}}}"
        body = node.args[0].bare()
        if body.op in ("name", "abbreviation"):
            return rf"\frac{{\partial {show(body)}}}{{{below}}}"
        return rf"\frac{{\partial}}{{{below}}}{bracketed(body)}"

    def summation(node: Node) -> str:
        body = node.args[0].bare()
        letters = free_letters(body, vocabulary)
        index = node.text[-1:] or max(letters, default="")
        if body.op == "distinct":
            body = body.args[0].bare()
            index += " > i" if body.op == "symmetric" else r" \neq i"
        is_plain = (
            len(vocabulary.indices) < 2 and "@" not in node.text + body.text and len(letters) < 2
        )
        sign = rf"\sum_{{{index}}}" if index and not is_plain else r"\sum"
        return f"{sign} {bracketed(body) if body.op in ('add', 'neg') else show(body)}"

    def side_by_side(factors: list[Node]) -> str:
        shown = ""
        for place, factor in enumerate(factors):
            open_sum = factor.op == "sum" and any(f.op != "sum" for f in factors[place + 1 :])
            text = bracketed(factor) if open_sum or (place and factor.op == "neg") else show(factor)
            shown += (r" \cdot " if text[0] in "0123456789." else r"\,") * bool(place) + text
        return shown

    def in_fraction(node: Node) -> str:
        """A fraction within one gets a slash: two bars of one length do not say which is first."""
        if not is_fraction(node) or any(f.op in ("over", "sum") for f in node.args[:-1]):
            return show(node)
        return f"{side_by_side(list(node.args[:-1]))}/{base(node.args[-1].args[0])}"

    def product(factors: tuple[Node, ...]) -> str:
        done: list[str] = []
        run: list[Node] = []
        for factor in factors:
            if factor.op != "over":
                run.append(factor)
                continue
            top = in_fraction(run[0].bare()) if len(run) == 1 else side_by_side(run) or done.pop()
            done.append(rf"\frac{{{top}}}{{{in_fraction(factor.args[0].bare())}}}")
            run = []
        if run:
            rest = side_by_side(run)
            done.append(fence(rest) if done and rest[0] == "-" else rest)
        return r" \cdot ".join(done)

    return show(node if letters_of(node) else node.bare())
