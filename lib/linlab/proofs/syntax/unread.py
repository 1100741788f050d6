"""Takes out of a proof's chains what the checker has no meaning for, such as a density.

Only the member that holds it goes. Its neighbours are joined, and are judged as any step is.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from linlab.proofs.syntax.latex_input import MARKERS
from linlab.proofs.syntax.lexer import WORD
from linlab.proofs.syntax.names import Vocabulary, nearest
from linlab.proofs.syntax.prose import Formula
from linlab.proofs.syntax.remarks import members_of

_MASK = "\ue009"  # the scanner takes it for an operand
_MASKED = re.compile(f"{_MASK}+")
_HIDDEN = re.compile(f"[^\n{MARKERS}]")
_PLAIN = rf"[^()\[\]\n{MARKERS}]"
_ARGUMENTS = rf" *[(\[](?:{_PLAIN}|[(\[]{_PLAIN}{{0,80}}[)\]]){{1,160}}+[)\]]"
_SCRIPT = r"(?:\{(?:[^{}\n]|\{[^{}\n]{0,30}\}){0,60}\}|\w+)"
_UNREAD = re.compile(
    # A probability or a density, as `Pr(y = 1)` and `f(y; mu)` are.
    rf"(?<![\w'])(?P<density>Pr|Prob|[PpfLNℙ])(?:_{_SCRIPT})?"
    rf"(?= *[(\[] *(?>{WORD}) *[=<>≤≥]){_ARGUMENTS}"
    rf"|(?<![\w'])(?P<given>[A-Z][a-z]{{0,9}}|[pfℙ])(?:_{_SCRIPT})?"
    rf"(?= *\( *(?>{WORD}) *(?:\|[^|;\n]{{1,80}}?|;[^|;=<>()\n]{{1,80}})\)){_ARGUMENTS}"
    # An operator that binds a variable.
    rf"|(?:[∏∫]|\barg *(?:min|max)|\b(?:prod|int|lim|min|max)(?=_\{{))(?: ?[_^]{_SCRIPT}){{0,2}}"
    # A factorial or a binomial coefficient inside a formula.
    r"|[({](?!not |pas |nicht )[^(){}=<>\n]{0,40}\w ?! *[)}]|(?<=\w) +choose(?= +\w+ *})"
    # A column of ones, a matrix with dots, and the determinant or the root of a named matrix.
    r"|(?P<dotted>\[\[(?:(?!\]\])[^=\n…]){0,300}…[^=\n]{0,900}\]\])"
    r"|(?<![\w.^])1 ?_(?:\{[a-z]\}|[a-z]\b)"
    r"|(?:(?P<bar>(?<![|\w)])\|)|\bdet *\()"
    r"[\w ^*]{0,20}?\b(?P<square>[A-Z]\w*) *(?(bar)\|(?!\|)|\))"
    r"|\b(?P<matrix>[A-Z]\w*) ?\^[({] ?-? ?(?:1/2|\{\{1\}/\{2\}\}) ?[)}]"
)
_NAMED = re.compile(rf"(?<![\w'])((?>{WORD}))(?:{_ARGUMENTS})? *:?= *(?={_MASK})")
_MAX_NAMES = 8


class Unread(NamedTuple):
    """A formula that has lost a member, and the notation, in it or above, that is the cause."""

    formula: Formula
    notation: str


def masked(document: str, vocabulary: Vocabulary) -> str:
    """The text at its own length, with such notation hidden, and each new name that it is given."""

    def hidden(match: re.Match[str]) -> str:
        matrix = match["matrix"] or match["square"]
        is_read = (
            vocabulary.exact(match["density"] or "")
            or vocabulary.function(match["given"] or "")
            or (match["dotted"] and not vocabulary.shapes)
            or (matrix and vocabulary.exact(matrix) not in vocabulary.shapes)
        )
        return match[0] if is_read else _HIDDEN.sub(_MASK, match[0])

    text = _UNREAD.sub(hidden, document)
    names = dict.fromkeys(_NAMED.findall(text) if _MASK in text else ())
    for name in list(names)[:_MAX_NAMES]:
        is_misspelt = len(name) > 1 and nearest(name, vocabulary.latex)
        if not (vocabulary.knows(name) or vocabulary.resolve(name) or is_misspelt):
            used = rf"(?<!\w){re.escape(name)}(?!\w)(?:(?=\(){_ARGUMENTS})?"
            text = re.sub(used, lambda match: _HIDDEN.sub(_MASK, match[0]), text)
    return text


def without_unread(
    document: str, text: str, formulas: list[Formula]
) -> tuple[str, list[Formula], list[Unread]]:
    """From a document and its masked text: the text and formulas that are left, and what went."""
    if _MASK not in text:
        return text, formulas, []
    kept, unread, characters = [], [], list(text)
    notation = ""
    is_headless = False  # whether the chain so far has nothing that a member could be joined to
    for formula in formulas:
        members = members_of(text, formula)
        is_in_chain = len(members) > 1 or formula.leads
        if is_in_chain and members[0].strip():
            is_headless = True
        start = position = formula.start
        is_cut = False  # nothing is joined across an inequality
        for member in members:
            end = text.index(member, position) + len(member)
            is_equal = not re.search("[<>!≤≥≠⩽⩾]", text[position : end - len(member)])
            if _MASK in member or is_cut:
                gone, is_cut = slice(position, end), is_cut or not is_equal
                is_headless = is_headless or is_cut
            else:
                gone = slice(position, end - len(member) if is_headless else position)
                is_headless = is_headless and not (is_in_chain and member.strip())
            characters[gone] = _HIDDEN.sub(" ", text[gone])
            position = end
        left = "".join(characters[start:position])
        if left != text[start:position]:
            if found := _MASKED.search(text, start, position):
                notation = document[found.start() : found.end()]
            unread.append(Unread(formula, notation))
        if left.strip(f" \n{MARKERS}"):
            kept.append(replace(formula, start=position - len(left.lstrip())))
    return "".join(characters).replace(_MASK, " "), kept, unread
