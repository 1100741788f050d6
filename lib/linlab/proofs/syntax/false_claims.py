"""Finds the classic false claims of this subject, where a sentence makes one outright."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from linlab.proofs.syntax.lines import SENTENCE_END


class _Claim(NamedTuple):
    """`words` make the claim. With `unless` in the sentence, or one beside it, it may be true."""

    words: str
    unless: str
    correction: str


_IS = r"(?:is|are|equals?|is equal to)(?: (?:always|just|simply|therefore|also|all))?"
_A = r"(?:an?|the|any)"
_NO_COVARIANCE = (
    r"(?:(?:zero|no|vanishing) (?:covariance|correlation)|uncorrelated\w*|"
    r"(?:covariance|correlation) (?:is |of )?(?:zero|0|nulle?)|unkorreliert\w*|covarianza nula)"
)
_MEAN = r"(?:expectation|expected value|mean)"


def _swapped(outer: str, inner: str) -> str:
    """As in "the trace of a product is the product of the traces"."""
    return rf"{outer} of {_A} {inner}s? {_IS} the {inner} of (?:the |their |its )?{outer}"


_CLAIMS = [
    _Claim(
        rf"{_NO_COVARIANCE}(?: (?:random|variables))*,? "
        r"(?:(?:then|so|hence|and so|they|the|two|variables) )*"
        rf"(?:{_IS}|must be|impl\w+|means?|gives|entraîne|sind)"
        r"(?: (?:that|they|the|two|variables|are|la))* (?:l')?(?:ind[eé]pend|unabhängig)",
        r"normal|gauss|binar|bernoulli|indicator|linearly",
        "Variables can have zero covariance and still depend on each other.",
    ),
    _Claim(
        r"correlation (?:implies|proves|means|shows) caus",
        r"randomi[sz]|experiment",
        "A correlation does not show a cause.",
    ),
    _Claim(
        rf"residuals {_IS} (?:mutually )?(?:independent|uncorrelated)"
        r"(?: (?:of|with) (?:each other|one another)|(?= ?[.,;]|$))",
        r"fitted|predictor|error|true|approx|nearly|large",
        "The residuals are correlated with each other, though the errors are not.",
    ),
    _Claim(
        r"residuals[^.]{0,60}(?:orthogonal to|uncorrelated with|multiplied with) "
        r"(?:anything|(?:any|every)(?: other)? (?:column of numbers|vector|variable)(?! in| of))",
        r"model|predictor|span|combination|space|design",
        "The residuals are orthogonal only to the model's columns and their combinations.",
    ),
    _Claim(
        r"matrix multiplication (?:is commutative|commutes)|(?:all|any two) matrices commute",
        r"trace|\btr\b|diagonal|scalar|identity|here|these|1 ?(?:×|x|by) ?1",
        "The order of matrices in a product matters.",
    ),
    _Claim(
        rf"(?:hat|every projection|every idempotent) matrix {_IS} invertible",
        r"square|identity|n ?= ?k|k ?= ?n",
        "The only projection that has an inverse is the identity.",
    ),
    _Claim(
        r"(?:every|any|all) (?:symmetric matri\w+ (?:is|are) idempotent|"
        r"idempotent matri\w+ (?:is|are) symmetric)",
        r"orthogonal|eigenvalue",
        "A symmetric matrix need not be idempotent, nor an idempotent one symmetric.",
    ),
    _Claim(
        r"(?:every|any|all) (?:(?:invertible|square) matri\w+|inverses?) (?:is|are) symmetric",
        r"gram|diagonal|covariance",
        "A matrix can have an inverse and not be symmetric.",
    ),
    _Claim(
        r"matrix (?:with|whose) (?:only |all )?(?:(?:non-?negative|positive) entries|"
        r"entries are (?:all )?(?:non-?negative|positive)) (?:is positive|has\b[^.]{0,30}(?:>|≥))",
        r"diagonal|gram|eigenvalue",
        "A matrix can have no negative entry and still have a negative quadratic form.",
    ),
    _Claim(
        _swapped("variance", "difference"),
        r"covariance|here",
        "Variances add, even in a difference.",
    ),
    _Claim(
        r"(?:add|sum)s?(?: up)? to (?:zero|0),? (?:then |so )?(?:(?:each|both|every|all)"
        r"(?: \w+){0,2} (?:must be|is|are) (?:zero|0)|does (?:any|every) weighted sum)|"
        r"sum (?:is|can be) (?:zero|0) only (?:when|if) (?:all )?(?:its|the|each|every) terms?|"
        r"(?:add|sum)s?(?: up)? to (?:zero|0),? and (?:this|that) can only (?:happen|be) if each",
        r"square|negativ|posit|≥|>",
        "Terms can add up to zero though none of them is zero.",
    ),
    _Claim(
        r"trace[^.]{0,60} in any order|trace is (?:invariant|unchanged) under any (?:perm|reord)",
        r"cycl|two|symmetric",
        "The factors of a trace turn only in a cycle.",
    ),
    _Claim(
        rf"ridge(?: regression| estimat\w+| slope)? {_IS} unbiased",
        r"zero|\b0\b|asympt|limit",
        "Ridge is biased towards zero.",
    ),
    _Claim(
        rf"ridge (?:slope|estimat\w+) {_IS} f[ua]rther from (?:zero|0)",
        r"lasso|several|correlated",
        "Ridge moves a lone slope towards zero.",
    ),
    _Claim(
        _swapped(_MEAN, "product"),
        r"independ|uncorrel|covariance (?:is|vanishes)|constant|fixed",
        "The mean of a product is the product of the means only if the covariance is zero.",
    ),
    _Claim(
        r"variance of (?:any|every) sum is the sum|variance of a sum is always the sum|"
        r"variances always add|(?<!co)variance is (?:a )?linear(?: operator)?(?= ?[.,;]|$)",
        r"independ|uncorrel",
        "The variance of a sum has covariances in it, and a factor comes out squared.",
    ),
    _Claim(
        "|".join(
            [
                _swapped(_MEAN, "square"),
                _swapped("square", "sum"),
                _swapped("sum", "product"),
                _swapped("trace", "product"),
                _swapped(r"(?:inverse|root|log|logarithm|exponential)", "sum"),
                _swapped(r"(?:log|logarithm)", "(?:product|ratio|quotient)"),
            ]
        ),
        r"orthogon|cross|pythag|constant|here",
        "These two operations cannot be swapped.",
    ),
]
_PATTERNS = [re.compile(rf"\b(?:{claim.words})") for claim in _CLAIMS]
# Every claim has one of these words, and most proofs have none.
_HINT = re.compile(
    r"pend|unabh|caus|uncorr|commut|idempot|order|any perm|invertible|unbiased|variance|of the "
    r"|entries|to zero|to 0| only |symmetric|rther|residuals"
)
# A sentence that denies, doubts or limits a claim, or only reports it.
_DENIES = re.compile(
    r"n['’]t\b|\?|\b(?:not(?! need)|cannot|never|no longer|nor|neither|nothing|false|wrong\w*|"
    r"untrue|fails?|mistake\w*|error to|fallacy|myth|tempt\w+|converse\w*|"
    r"pas|faux|nicht|falsch|falso|no impl\w+)\b"
)
_LIMITS = re.compile(
    r"\b(?:only|unless|except|provided|whether|when|whenever|iff|were|would|might|may|think|"
    r"believe|suppos\w+|assum\w+|case|plus|minus|up to(?! zero| 0)|exactly|si|wenn|nur)\b|"
    r"\bif\b(?![^,]*(?:covariance|correlat|add up to zero))"
)


def find_false_claims(document: str) -> Iterator[tuple[int, str, str]]:
    """The place of each, its words, and what is wrong with it."""
    if not _HINT.search(document.lower()):
        return
    ends = [0, *(match.end() for match in SENTENCE_END.finditer(document)), len(document)]
    sentences = [" ".join(document[start:end].lower().split()) for start, end in pairwise(ends)]
    for place, sentence in enumerate(sentences):
        if not _HINT.search(sentence):
            continue
        for claim, pattern in zip(_CLAIMS, _PATTERNS, strict=True):
            if (said := pattern.search(sentence)) is None:
                continue
            nearby = " ".join(sentences[max(place - 1, 0) : place + 2])
            rest = sentence.replace(said[0], " ") if " only " in said[0] else sentence
            is_guarded = _LIMITS.search(rest) or _DENIES.search(nearby)
            if not is_guarded and not re.search(claim.unless, nearby):
                rest = document[ends[place] :]
                words = said[0] + re.split(r"\W", sentence[said.end() :])[0]
                yield len(document) - len(rest.lstrip()), words, claim.correction
