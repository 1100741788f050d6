"""Reads the model that a proof gives its observations, as in `y_i = β0 + β1 x_i + ε_i`.

The equation only defines the errors. Its coefficients stand for any numbers, and a mean `μ_i` for
E(y_i), so that it adds no assumption.
"""

import re

from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.names import spelling
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.tree import FREE

_TERM = r"[^\W\d_]{1,10}(?:_i|_\{i\}|ᵢ)"
_NUMBER = r"(?:beta|alpha|[abαβ])(?:_?\d|_\{\d\}|[₀-₉])?"
_MODEL = re.compile(
    rf"= *(?:(?P<mean>{_TERM})|(?P<first>{_NUMBER}) *\+ *(?P<second>{_NUMBER})[ *·]*{_TERM})"
    rf" *\+ *{_TERM}(?!\w| *[-+*/^])"
)
_OBSERVED = re.compile(rf"(?<!\w){_TERM} *$")
_DEFINED = re.compile(rf"(?<!\w)((?>{WORD})) *:?=")


def with_model(text: str, theorem: ParsedTheorem) -> tuple[str, dict[str, str]]:
    """The text with the means defined, and each coefficient with the variable that it is."""
    vocabulary = theorem.vocabulary
    if not theorem.independent or not (model := _MODEL.search(text)):
        return text, {}
    left = _OBSERVED.search(text, max(model.start() - 20, 0), model.start())
    if not left or (observed := vocabulary.exact(left[0])) not in theorem.independent:
        return text, {}
    taken = set(map(spelling, [*_DEFINED.findall(text), *vocabulary.latex]))
    words = [word for word in model.groups() if word]
    if not taken.isdisjoint(map(spelling, words)):
        return text, {}
    if not model["mean"]:
        return text, {word: FREE + spelling(word) for word in words}
    return f"{text[: left.start()]}{words[0]} := E({observed}); {text[left.start() :]}", {}
