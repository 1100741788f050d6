"""Finds the decomposition of a named matrix that a proof brings in, as in "let X = QR"."""

import re
from typing import Literal, NamedTuple

from linlab.proofs.syntax.latex_input import MARKERS
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem


class Kind(NamedTuple):
    """`form` is how it is written, and `words` how it is spoken of. M stands for the matrix, and a,
    b and c for its factors, of which only a `tall` one is not square. It exists for every matrix
    that has what it `needs`. `regular` factors are invertible, and `like_whole` ones are if M is.
    """

    form: str
    words: str
    needs: Literal["full rank", "symmetry", "no negative eigenvalue"]
    facts: tuple[str, ...]
    regular: tuple[str, ...] = ()
    like_whole: tuple[str, ...] = ()
    tall: str = ""


def _orthogonal(a: str) -> tuple[str, ...]:
    return f"{a}'{a} = I", f"{a} {a}' = I", f"inv({a}) = {a}'"


_SPECTRAL = "spe[ck]tral|eigen|diagonal|propre|propio"
_ROOT = "root|racine|wurzel|raíz|positive.definite"
_FACTOR = f"{_ROOT}|cholesk"
_SQUARE_ROOT = Kind(
    "M=aa|aa=M", _ROOT, "no negative eigenvalue", ("M = a a", "a' = a"), like_whole=("a",)
)
_KINDS = (
    Kind(
        "M=abc'",
        "svd|singul",
        "full rank",
        ("M = a b c'", "a'a = I", "b' = b", *_orthogonal("c")),
        ("a'a", "b", "c"),
        tall="a",
    ),
    Kind("M=ab", "qr|gram|orthonorm", "full rank", ("M = a b", "a'a = I"), ("a'a", "b"), tall="a"),
    Kind(
        "M=aba'",
        _SPECTRAL,
        "symmetry",
        ("M = a b a'", "a'M a = b", "b' = b", *_orthogonal("a")),
        ("a",),
        ("b",),
    ),
    Kind(
        "M=a'ba",
        _SPECTRAL,
        "symmetry",
        ("M = a'b a", "a M a' = b", "b' = b", *_orthogonal("a")),
        ("a",),
        ("b",),
    ),
    Kind("M=aba~", _SPECTRAL, "symmetry", ("M = a b inv(a)", "b' = b"), ("a",), ("b",)),
    _SQUARE_ROOT,
    Kind("M=aa'|aa'=M", _FACTOR, "no negative eigenvalue", ("M = a a'",), like_whole=("a",)),
    Kind("M=a'a|a'a=M", _FACTOR, "no negative eigenvalue", ("M = a'a",), like_whole=("a",)),
)
_ANY_WORDS = re.compile("|".join(dict.fromkeys(kind.words for kind in _KINDS)))
_IS_FULL = re.compile(r"\b(?:full|complete) (?:qr|svd|singular)")

_GREEK = {"Λ": "Lambda", "Σ": "Sigma", "Γ": "Gamma", "Δ": "Delta"}
_LETTER = "|".join([*_GREEK, *_GREEK.values(), "[A-Z]"])
_PRIME = r"(?:['’′ᵀ]|\^T)"
_MATRIX = rf"[A-Z](?: *{_PRIME}[ *]*[A-Z])?"
_HALF_POWER = re.compile(
    rf"\( *([A-Z]) *{_PRIME}[ *]*\1 *\) *\^ *[({{] *(-?) *(?:1/2|\{{\{{1\}}/\{{2\}}\}}) *[)}}]"
)
_DIAGONAL = re.compile(r"= *diag *(?:\([^()]*\)|\{[^{}]*\})")
_INVERSE_TRANSPOSE = re.compile(r"\^(?:[({] *- *['T] *[)}]|-T)|⁻ᵀ")
_TO_SPACES = str.maketrans(dict.fromkeys(MARKERS, " "))
_ROOT_NAME = "Root"


class Decomposition(NamedTuple):
    """`matrix` is a name or a product A'A. `factors` holds the student's names for a, b and c, and
    `sizes` any shape that the words give them.
    """

    kind: Kind
    matrix: str
    factors: tuple[str, ...]
    sizes: tuple[tuple[str, ...], ...] = ()

    def written(self, template: str) -> str:
        names = dict(zip("Mabc", (self.matrix, *self.factors), strict=False))
        return re.sub(r"\b[Mabc]\b", lambda letter: names[letter[0]], template)

    def latex(self) -> dict[str, str]:
        if self.factors == (_ROOT_NAME,):
            return {_ROOT_NAME: rf"({self.matrix[0]}^{{\top}}{self.matrix[0]})^{{1/2}}"}
        return {name: f"\\{name}" for name in self.factors if name in _GREEK.values()}

    def respellings(self) -> list[tuple[re.Pattern[str], str]]:
        """What turns the proof's ways to write the factors into their names."""
        greek = [(sign, name) for sign, name in _GREEK.items() if name in self.factors]
        found = [(re.compile(rf"{sign}(?![_ᵢⱼ])"), f" {name} ") for sign, name in greek]
        if self.factors == (_ROOT_NAME,):
            own = _HALF_POWER.pattern.replace("[A-Z]", self.matrix[0])
            found.append((re.compile(own), rf" ({_ROOT_NAME}^(\g<2>1)) "))
        return [*found, (_DIAGONAL, ", diagonal, "), (_INVERSE_TRANSPOSE, "^{-1}' ")]


def find_decompositions(document: str, theorem: ParsedTheorem) -> list[Decomposition]:
    """Each product of new letters that a matrix is set equal to, and that the words give a name."""
    found = []
    if "/" in document and (root := _HALF_POWER.search(document)):
        found.append(Decomposition(_SQUARE_ROOT, f"{root[1]}'{root[1]}", (_ROOT_NAME,)))
    words = document.lower()
    if not _ANY_WORDS.search(words) or _IS_FULL.search(words):
        return found
    text = document.translate(_TO_SPACES)
    for kind in (kind for kind in _KINDS if re.search(kind.words, words)):
        for match in (
            m for form in kind.form.split("|") for m in re.finditer(_pattern(form), text)
        ):
            letters = [match[name] for name in "abc" if name in match.re.groupindex]
            factors = tuple(_GREEK.get(letter, letter) for letter in letters)
            is_taken = any(
                theorem.vocabulary.knows(name)
                or re.search(rf"\b{name} *:?=", text[: match.start()])
                for name in factors
            )
            if not is_taken and len(set(factors)) == len(factors):
                matrix = "'".join(re.findall("[A-Z]", match["M"].replace("^T", "")))
                sizes = tuple(_size(letter, text) for letter in letters)
                found.append(Decomposition(kind, matrix, factors, sizes))
    return found


def _pattern(form: str) -> str:
    """`~` is an inverse, and a letter that comes twice running may be written as a square."""
    signs = {"M": f"(?P<M>{_MATRIX})", "=": ":?=", "'": _PRIME, "~": r"(?:⁻¹|\^[({]? *-1 *[)}]?)"}
    parts = []
    for place, sign in enumerate(form):
        if sign in signs or sign not in form[:place]:
            parts.append(signs.get(sign, f"(?P<{sign}>{_LETTER})"))
        elif form[place - 1] == sign and "'" not in form:
            parts.append(rf"(?:(?P={sign})|²|\^2|\^\{{2\}})")
        elif form[place + 1 :] == "~":
            return _whole([*parts, rf"(?:(?P={sign}) *{signs['~']}|inv\((?P={sign})\))"])
        else:
            parts.append(f"(?P={sign})")
    return _whole(parts)


def _whole(parts: list[str]) -> str:
    return r"(?<![\w'’′)])" + "[ *·]*".join(parts) + r"(?![\w'’′^])(?! *[A-Z]\b)"


def _size(letter: str, text: str) -> tuple[str, ...]:
    """As in "Q is n × k"."""
    said = re.search(rf"\b{letter}[ (]+(?:(?:is|an?|est|ist) +)*(\w) *(?:[×x*]|by) *(\w)\b", text)
    return said.groups() if said else ()
