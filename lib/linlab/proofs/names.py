"""The names a theorem declares: how each may be spelled and how it is typeset."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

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
FUNCTIONS = {
    "sqrt": "sqrt",
    "abs": "abs",
    "inv": "inv",
    "det": "det",
    "sum": "sum",
    "rows": "rows",
    "transpose": "transpose",
    "var": "Var",
    "cov": "Cov",
}
_TO_ASCII = str.maketrans(
    {**GREEK, "\u0302": "hat", "\u0304": "bar", "\u0305": "bar", **dict.fromkeys("_{}\\^ ", "")}
)
_ACCENT = re.compile(r"\\(hat|widehat|bar|overline)\s*\{?\s*(\\[A-Za-z]+|[^\W\d_])")
_FONT = re.compile(r"\\(?:mathrm|mathbf|mathbb|text|operatorname|boldsymbol)|\\var(?=epsilon)")
_PARTS = re.compile(r"([A-Za-z]+?)(hat|bar)?(?:(\d+)|_(\w+))?")


@lru_cache(maxsize=4096)
def spelling(word: str) -> str:
    """One key for the ways to write a name: `x̄`, `\\bar{x}` and `x_bar` all give `xbar`."""
    word = _ACCENT.sub(
        lambda match: match[2] + ("hat" if "hat" in match[1] else "bar"), _FONT.sub("", word)
    )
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
    if accent:
        base = rf"\{accent}{{{base}}}"
    if subscript and len(subscript) > 2:
        subscript = rf"\mathrm{{{subscript.replace('_', '')}}}"
    return f"{base}_{{{subscript}}}" if subscript else base


def nearest(word: str, known: Iterable[str]) -> str | None:
    by_key = {spelling(name).lower(): name for name in known}
    close = difflib.get_close_matches(spelling(word).lower()[:40], by_key, n=1, cutoff=0.6)
    return by_key[close[0]] if close else None


class Vocabulary:
    """Whatever the statement typesets may be typed back, in ASCII, Unicode or LaTeX."""

    def __init__(
        self,
        names: Iterable[str],
        latex: Mapping[str, str],
        index_of: Mapping[str, str],
        random: Iterable[str],
    ) -> None:
        self.latex = {name: latex.get(name) or default_latex(name) for name in names}
        self.index_of = dict(index_of)
        self.indices = sorted(set(index_of.values()))
        self.random = frozenset(random)
        self._by_key = {spelling(name): name for name in self.latex}
        for name, typeset in self.latex.items():
            for key in (spelling(name), spelling(typeset)):
                self._by_key.setdefault(key, name)
                self._by_key.setdefault(re.sub(r"(hat|bar)(.+)", r"\2\1", key), name)
        for name, typeset in self.latex.items():
            # Shorthands, where they are free: x for x_i, and beta1 for a b1 that wears a hat.
            if name in index_of:
                self._by_key.setdefault(spelling(name[:-2]), name)
            elif "hat" not in name:
                self._by_key.setdefault(spelling(typeset).replace("hat", ""), name)
        lowered = [key.lower() for key in self._by_key]
        self._by_lower = {
            key.lower(): name
            for key, name in self._by_key.items()
            if len(key) > 1 and lowered.count(key.lower()) == 1
        }

    def exact(self, word: str) -> str | None:
        return self._by_key.get(spelling(word))

    def function(self, word: str) -> str | None:
        key = spelling(word)
        return "E" if key == "E" else FUNCTIONS.get(key.lower())

    def resolve(self, word: str) -> list[str] | None:
        """The names in a word: one in another case, or several run together as in `XY`."""
        key = spelling(word)
        if key.lower() in self._by_lower:
            return [self._by_lower[key.lower()]]
        if len(key) > 24:
            return None
        # A subscript belongs to its name: mu_X is not mu times X.
        joints = {len(spelling(word[:place])) for place, c in enumerate(word) if c == "_"}
        readings = self._readings(key, joints)
        return readings[0] if len(readings) == 1 else None

    def _readings(self, key: str, joints: set[int]) -> list[list[str]]:
        """Up to two ways to cut the key into names and functions: enough to see an ambiguity."""
        tails: dict[int, list[list[str]]] = {len(key): [[]]}
        for start in reversed(range(len(key))):
            tails[start] = [
                [name, *tail]
                for end in range(start + 1, len(key) + 1)
                if end not in joints
                if (name := self._by_key.get(key[start:end]) or self.function(key[start:end]))
                for tail in tails[end]
            ][:2]
        return tails[0]
