"""The functions that a proof may use: how each is spelled, called and typeset."""

from typing import Literal, NamedTuple


class Function(NamedTuple):
    """`name` is the `op` of its nodes, and names the method of the evaluator that computes it.

    `spellings` are in lower case. `arguments` is None for any number. Without brackets, a
    function of reach "factor" takes the next factor, and one of reach "product" runs on as Σ does.
    `latex` holds the arguments' place as `@`, or as `#` where they get brackets of their own.
    """

    name: str
    spellings: tuple[str, ...]
    latex: str
    arguments: int | None = 1
    reach: Literal["factor", "product"] | None = None
    of_matrix: bool = False  # `f[[a, b], [c, d]]` is f of that matrix
    formula: str = ""  # in u and v, for one that is read as what it stands for


FUNCTIONS = {
    function.name: function
    for function in (
        Function("sqrt", ("sqrt", "racine", "raiz", "wurzel"), r"\sqrt{@}", reach="factor"),
        Function("abs", ("abs",), r"\left|@\right|"),
        Function("inv", ("inv", "solve"), "#^{-1}", of_matrix=True),
        Function("det", ("det",), r"\det#", reach="factor", of_matrix=True),
        Function("transpose", ("transpose",), r"#^{\top}", of_matrix=True),
        Function("log", ("log", "ln"), r"\log#", reach="factor"),
        Function("exp", ("exp",), r"\exp#", reach="factor"),
        Function("logit", ("logit", "qlogis"), "", reach="factor", formula="log(u/(1 - u))"),
        Function(
            "expit",
            ("expit", "sigmoid", "logistic", "invlogit", "plogis"),
            "",
            reach="factor",
            formula="1/(1 + exp(-u))",
        ),
        Function("tanh", ("tanh",), "", reach="factor", formula="(exp(2 u) - 1)/(exp(2 u) + 1)"),
        Function("sinh", ("sinh",), "", reach="factor", formula="(exp(u) - exp(-u))/2"),
        Function("cosh", ("cosh",), "", reach="factor", formula="(exp(u) + exp(-u))/2"),
        Function(
            "artanh",
            ("artanh", "arctanh", "atanh"),
            "",
            reach="factor",
            formula="log((1 + u)/(1 - u))/2",
        ),
        Function(
            "tr",
            ("tr", "trace", "spur", "traza", "traccia"),
            r"\mathrm{tr}#",
            reach="factor",
            of_matrix=True,
        ),
        Function("rank", ("rank",), r"\mathrm{rank}#", reach="factor"),
        Function("diff", ("diff", "grad"), "", arguments=2),
        Function("rows", ("rows",), "", arguments=None),
        Function("sum", ("sum", "somme", "suma", "summe", "somma", "soma"), "", reach="product"),
        Function("E", (), r"\mathrm{E}#", reach="product"),
        Function("Var", ("var",), r"\mathrm{Var}#", reach="factor"),
        Function("Cov", ("cov",), r"\mathrm{Cov}#", arguments=2),
        Function("Corr", ("corr",), "", arguments=2, formula="Cov(u, v)/sqrt(Var(u) Var(v))"),
    )
}
_BY_SPELLING = {word: f.name for f in FUNCTIONS.values() for word in f.spellings}


def function_named(word: str) -> str | None:
    """The function that a word spells. Only `E` minds its case, since `e` is often a name."""
    return "E" if word == "E" else _BY_SPELLING.get(word.lower())
