"""A student's own short names, as in `let A = inv(X'X) X'`.

Each is written out before its line is parsed, so it can prove nothing that the long form cannot.
"""

import re

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.lexer import WORD, replace_words
from linlab.proofs.names import Vocabulary, nearest, spelling

_DEFINITION = re.compile(
    rf"(?P<let>(?i:let|define|write|put|set)\s+)?(?P<name>(?>{WORD}))\s*(?P<sign>:=|=(?!=))\s*"
)
_RESERVED = {"T", "t", "i", "j"}  # transposes and indices


class Abbreviations:
    """Like the exercise's own names, each may be spelled in ASCII, Unicode or LaTeX."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._long_forms: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return spelling(name) in self._long_forms

    def define(self, name: str, long_form: str) -> None:
        self._long_forms[spelling(name)] = f"({long_form})"

    def written_out(self, equation: str) -> str:
        if not self._long_forms:
            return equation
        return replace_words(equation, lambda word: self._long_forms.get(spelling(word), word))

    def definition(self, equation: str, cites: bool) -> tuple[str, str] | None:
        """The name that this equation defines, and what follows its `=`."""
        match = _DEFINITION.match(equation)
        if match is None:
            return None
        vocabulary, name, rest = self._vocabulary, match["name"], equation[match.end() :]
        taken = name in _RESERVED or vocabulary.exact(name) or vocabulary.function(name)
        if match["let"] or match["sign"] == ":=":
            if taken:
                message = f"`{name}` already has a meaning. Choose another abbreviation."
                raise Fault(Problem.UNKNOWN_NAME, message)
            return name, rest
        # Without `let`, a line about a known name is a claim, and a misspelt name is not a new one.
        if taken or name in self or vocabulary.resolve(name):
            return None
        misspelt = (cites and "=" not in rest) or (
            len(name) > 1 and nearest(name, vocabulary.latex)
        )
        return None if misspelt else (name, rest)
