"""The names a theorem declares: how each may be spelled and how it is typeset."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from linlab.proofs import memory
from linlab.proofs.syntax.functions import function_named
from linlab.proofs.syntax.tree import Node

GREEK = dict(
    zip(
        "αβγδεζηθκλμνξπρστφχψω",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau "
            "phi chi psi omega",
        ),
        strict=True,
    )
)
_MARKS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_TO_ASCII = str.maketrans({**GREEK, **_MARKS, **dict.fromkeys("_{}\\^, ", "")})
_ACCENT = re.compile(r"\\(?:wide)?(hat|tilde|bar|overline)\s*\{?\s*(\\[A-Za-z]+|[^\W\d_])")
_FONT = re.compile(r"\\(?:mathrm|mathbf|mathbb|text|operatorname|boldsymbol)|(?<=\\)var(?=epsilon)")
_JOINT = re.compile("[_ᵢⱼ₀-₉]")
_PARTS = re.compile(r"([A-Za-z]+?)(hat|bar|tilde|star|plus)?(?:(\d+)|_(\w+))?")


@memory.cached
def spelling(word: str) -> str:
    """One key for the ways to write a name: `x̄`, `\\bar{x}` and `x_bar` all give `xbar`."""
    if "\\" in word:
        word = _ACCENT.sub(lambda m: m[2] + m[1].replace("overline", "bar"), _FONT.sub("", word))
    return unicodedata.normalize("NFKD", word).translate(_TO_ASCII)


def default_latex(name: str) -> str:
    if re.fullmatch(r"S[a-z]{2}", name):
        return f"S_{{{name[1:]}}}"
    parts = _PARTS.fullmatch(name)
    if parts is None:
        return rf"\mathrm{{{name.replace('_', '')}}}"
    base, accent, subscript = parts[1], parts[2], parts[3] or parts[4]
    if base in ("eps", "epsilon"):
        base = r"\varepsilon"
    elif base in GREEK.values():
        base = "\\" + base
    elif len(base) > 1:
        base = rf"\mathrm{{{base}}}"
    if accent in ("star", "plus"):
        base = f"{{{base}^{'*' if accent == 'star' else '+'}}}"
    elif accent:
        base = rf"\{accent}{{{base}}}"
    if subscript and len(subscript) > 2:
        subscript = rf"\mathrm{{{subscript.replace('_', '')}}}"
    return f"{base}_{{{subscript}}}" if subscript else base


def nearest(word: str, known: Iterable[str]) -> str | None:
    return _nearest(spelling(word).lower()[:40], tuple(known))


@memory.cached
def _nearest(key: str, known: tuple[str, ...]) -> str | None:
    by_key = {spelling(name).lower(): name for name in known}
    close = difflib.get_close_matches(key, by_key, n=1, cutoff=0.6)
    return by_key[close[0]] if close else None


class Vocabulary:
    """Whatever the theorem typesets may be typed back, in ASCII, Unicode or LaTeX."""

    def __init__(
        self,
        names: Iterable[str],
        latex: Mapping[str, str],
        index_of: Mapping[str, str],
        random: Iterable[str],
        counts: Mapping[str, str],
        functions: Mapping[str, Sequence[str]],
    ) -> None:
        self.shapes: Mapping[
            str, tuple[int | str, int | str]
        ] = {}  # of matrices known only by name
        self.notation = frozenset[str]()
        self.definitions: Mapping[str, Node] = {}  # of the names that one fact defines
        self.unit_column = ""  # u, if a fact defines an entry h_ii as u'H u
        self.latex = {name: latex.get(name) or default_latex(name) for name in names}
        self.index_of = dict(index_of)
        self.counts = dict(counts)
        self.indices = sorted(counts)
        # An index whose count is itself a sequence runs inside that sequence's index.
        self.outer_of = {
            index: index_of[count] for index, count in counts.items() if count in index_of
        }
        self.functions = frozenset(functions)
        self.variables = list(dict.fromkeys(name for own in functions.values() for name in own))
        self.random = frozenset(random)
        self._by_key = {spelling(name): name for name in self.latex}
        for name, typeset in self.latex.items():
            for key in (spelling(name), spelling(typeset)):
                self._by_key.setdefault(key, name)
                self._by_key.setdefault(re.sub(r"(hat|bar|tilde)(.+)", r"\2\1", key), name)
            if "^2_" in typeset:
                self._by_key.setdefault(spelling(typeset.replace("^2", "")) + "2", name)
        for name, typeset in self.latex.items():
            # Shorthands, where they are free: x for x_i, and beta1 for a b1 that wears a hat.
            if name in index_of:
                self._by_key.setdefault(spelling(name.rpartition("_")[0]), name)
            if name in self.variables:
                self._by_key.setdefault(spelling(typeset).replace("hat", ""), name)
            if name not in index_of and "hat" not in name:
                self._by_key.setdefault(spelling(typeset).replace("hat", ""), name)
                if "hat" in typeset:
                    self._by_key.setdefault(spelling(name) + "hat", name)
                    self._by_key.setdefault(name[0] + "hat" + spelling(name[1:]), name)
        for name in self.latex:
            if re.fullmatch(r"I(?:_\w+)?", name):
                for letter in ("Id", "E") if name[1:] else ("Id",):
                    self._by_key.setdefault(letter + spelling(name[1:]), name)
        lowered = [key.lower() for key in self._by_key]
        self._by_lower = {
            key.lower(): name
            for key, name in self._by_key.items()
            if len(key) > 1 and lowered.count(key.lower()) == 1
        }

    @memory.cached
    def with_name(self, word: str, name: str) -> "Vocabulary":
        """A copy in which this word, however it is spelled, is this name."""
        twin = memory.copied(self)
        twin._by_key = {**self._by_key, spelling(word): name}
        memory.weigh(len(twin._by_key) // 8)
        return twin

    @memory.cached
    def with_variable(self, word: str) -> "Vocabulary":
        """A copy in which a derivative may be taken by this word too."""
        twin = memory.copied(self.with_name(word, word))
        twin.functions = self.functions | {word}
        return twin

    @memory.cached
    def exact(self, word: str) -> str | None:
        name = self._by_key.get(spelling(word))
        return None if name in GREEK.values() and "_" in word else name  # p_i is not π

    @memory.cached
    def function(self, word: str) -> str | None:
        """A subscript may say what is random, or which parameter is true, as in `E_theta`."""
        head, _, subscript = word.partition("_")
        if self.random and subscript and (name := function_named(head)) in ("E", "Var", "Cov"):
            return name if self.exact(subscript) or self.resolve(subscript) else None
        return function_named(spelling(word))

    @memory.cached
    def knows(self, word: str) -> bool:
        """Whether the word is one name, in any case, or a function."""
        return bool(
            self.exact(word) or self.function(word) or spelling(word).lower() in self._by_lower
        )

    def reindexed(self, word: str) -> tuple[str, str] | None:
        """For `x_j` where the theorem has `x_i`, that name and the index that was written."""
        key = spelling(word)
        if key[-1:] in ("i", "j", "k", "l") and key != word and not self.outer_of:
            for index in self.indices:
                if (name := self._by_key.get(key[:-1] + index)) and (
                    name in self.index_of or name[0] == "="
                ):
                    return name, key[-1]
        return None

    @memory.cached
    def resolve(self, word: str) -> list[str] | None:
        """The names in a word: one in another case, or several run together as in `XY`."""
        key = spelling(word)
        if key in GREEK.values() and "_" in word and not self.exact(word):
            return None
        if key.lower() in self._by_lower:
            return [self._by_lower[key.lower()]]
        if len(key) > 24:
            return None
        # A subscript belongs to its name: mu_X is not mu times X.
        joints = {len(spelling(word[: m.start()])) for m in _JOINT.finditer(word)}
        readings = self._readings(key, joints)
        if len(readings) == 2 and len(readings[0]) != len(readings[1]):
            return min(readings, key=len)  # `x_iy_i` is x_i y_i, whatever else `y` may be
        return readings[0] if len(readings) == 1 else None

    def _readings(self, key: str, joints: set[int]) -> list[list[str]]:
        """The two shortest ways to cut the key into names and functions."""
        heads: dict[int, list[list[str]]] = {0: [[]]}
        for start in range(len(key)):
            for end in range(start + 1, len(key) + 1) if start in heads else ():
                name = self._by_key.get(part := key[start:end]) or function_named(part)
                if name and end not in joints:
                    found = [*heads.get(end, ()), *([*head, name] for head in heads[start])]
                    heads[end] = sorted(found, key=len)[:2]
        return heads.get(len(key), [])
