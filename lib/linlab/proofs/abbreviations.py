"""A student's own short names, as in `let A = inv(X'X) X'`.

Each is written out before its line is parsed, so it can prove nothing that the long form cannot.
"""

import re

from linlab.proofs.faults import Fault, Problem
from linlab.proofs.names import Vocabulary, nearest

_DEFINITION = re.compile(
    r"(?P<let>(?i:let|define|write|put)\s+)?(?P<name>[A-Za-z]\w{0,19})\s*(?P<sign>:=|=(?!=))\s*",
    re.ASCII,
)
_WORD = re.compile(r"(?<![A-Za-z_\\.])[A-Za-z][A-Za-z0-9_\u0300-\u036f]*")
_RESERVED = {"T", "t", "i", "j"}  # transposes and indices


def defined_name(equation: str, vocabulary: Vocabulary, cites: bool) -> tuple[str, str] | None:
    """The new name that this equation defines, and what follows its `=`."""
    match = _DEFINITION.match(equation)
    if match is None:
        return None
    name, rest = match["name"], equation[match.end() :]
    taken = name in _RESERVED or vocabulary.exact(name) or vocabulary.function(name)
    if match["let"] or match["sign"] == ":=":
        if taken:
            message = f"`{name}` already has a meaning. Choose another abbreviation."
            raise Fault(Problem.UNKNOWN_NAME, message)
        return name, rest
    # Without `let`, a misspelt name must not pass for a new one.
    misspelt = (cites and "=" not in rest) or (len(name) > 1 and nearest(name, vocabulary.latex))
    return None if taken or misspelt or vocabulary.resolve(name) else (name, rest)


def written_out(equation: str, abbreviations: dict[str, str]) -> str:
    return _WORD.sub(lambda word: abbreviations.get(word[0], word[0]), equation)
