"""A theorem to prove, declared as plain data."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from linlab.proofs.report import Report

if TYPE_CHECKING:
    from linlab.proofs.checking.compiled_theorem import CompiledTheorem
    from linlab.proofs.syntax.parsed_theorem import ParsedTheorem


class Theorem:
    """Facts, assumptions and goals. docs/theorems.md describes each argument.

    The parser and the algebra are imported on first use, so declaring a theorem costs nothing.
    """

    def __init__(
        self,
        *,
        facts: Mapping[str, str | Sequence[str]],
        goals: str | Sequence[str],
        limit: int = 1,
        title: str = "",
        scalars: str | Sequence[str] = (),
        sequences: Mapping[str, str | Sequence[str]] | None = None,
        random: str | Sequence[str] = (),
        matrices: Mapping[str, Sequence[str | int]] | None = None,
        notation: Mapping[str, str] | None = None,
        assume: str | Sequence[str] = (),
        invertible: str | Sequence[str] = (),
        laws: str | Sequence[str] = (),
        latex: Mapping[str, str] | None = None,
        functions: Mapping[str, str | Sequence[str]] | None = None,
        independent: str | Sequence[str] = (),
    ) -> None:
        self.title = title
        self._spec: dict[str, Any] = {
            "title": title,
            "scalars": _words(scalars),
            "sequences": {count: _words(names) for count, names in (sequences or {}).items()},
            "random": _words(random),
            "matrices": {name: list(shape) for name, shape in (matrices or {}).items()},
            "notation": dict(notation or {}),
            "facts": {name: _several(equations) for name, equations in facts.items()},
            "laws": _words(laws),
            "assume": _several(assume),
            "invertible": _several(invertible),
            "goals": _several(goals),
            "limit": limit,
            "latex": dict(latex or {}),
        }
        if functions:
            self._spec["functions"] = {name: _words(names) for name, names in functions.items()}
        if independent:
            self._spec["independent"] = _words(independent)

    def spec(self) -> dict[str, Any]:
        """JSON-able arguments that rebuild the theorem. They hold no solution."""
        return copy.deepcopy(self._spec)

    def statement_html(self) -> str:
        """The facts, assumptions and goals typeset, with what to type for each."""
        from linlab.proofs.feedback.render import statement_html

        return statement_html(self._parsed)

    def check(self, text: str, *, hints: bool = True) -> Report:
        """Judges a proof. No text makes this raise.

        Without `hints`, as in an exam, the report marks each line but shows no way on.
        """
        from linlab.proofs.feedback.verdict import judge

        return judge(self._compiled, text, hints)

    def check_syntax(self, text: str) -> Report:
        """Says only whether the proof can be read, and nothing of whether it is right."""
        from linlab.proofs.feedback.verdict import judge_syntax

        return judge_syntax(self._compiled, text)

    def verify(self) -> list[str]:
        """The faults of the definition itself; none if it is fit to be set."""
        from linlab.proofs.feedback.audit import audit

        try:
            return audit(self._compiled)
        except ValueError as error:
            return [str(error)]

    @cached_property
    def _parsed(self) -> ParsedTheorem:
        from linlab.proofs.syntax.parsed_theorem import ParsedTheorem

        return ParsedTheorem(self._spec)

    @cached_property
    def _compiled(self) -> CompiledTheorem:
        from linlab.proofs.checking.compiled_theorem import CompiledTheorem

        return CompiledTheorem(self._parsed)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._spec,)

    def __repr__(self) -> str:
        return f"<Theorem: {'; '.join(self._spec['goals'])}>"

    def _repr_html_(self) -> str:
        return self.statement_html()


def _rebuild(spec: dict[str, Any]) -> Theorem:
    return Theorem(**spec)


def _words(names: str | Sequence[str]) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


def _several(items: str | Sequence[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)
