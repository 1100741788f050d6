"""Reads a proof into lines: each formula, parsed, with what the words around it say."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from linlab.proofs import memory
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.calls import without_arguments
from linlab.proofs.syntax.code_habits import without_code
from linlab.proofs.syntax.columns import with_bold_names, with_columns
from linlab.proofs.syntax.false_claims import find_false_claims
from linlab.proofs.syntax.increments import find_increments
from linlab.proofs.syntax.labels import find_labels
from linlab.proofs.syntax.latex_input import END_MATH, GAP, MARKERS, MATH, ROW, WRAP, plain_document
from linlab.proofs.syntax.layout import undressed, with_plain_tags
from linlab.proofs.syntax.lexer import NO_PRODUCTS
from linlab.proofs.syntax.limits import with_plain_limits
from linlab.proofs.syntax.line_reader import MAX_STEPS, LineReader
from linlab.proofs.syntax.lines import SENTENCE_END, Line, count_relations
from linlab.proofs.syntax.matrix_rows import with_rows_as_columns
from linlab.proofs.syntax.models import with_model
from linlab.proofs.syntax.names import spelling
from linlab.proofs.syntax.nicknames import with_nicknames
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.parser import Chain
from linlab.proofs.syntax.prose import Formula, find_formulas
from linlab.proofs.syntax.ranks import with_ranks
from linlab.proofs.syntax.remarks import APPROXIMATELY, Remark, find_remarks, with_intervals
from linlab.proofs.syntax.side_claims import (
    only_says_real,
    read_extremum,
    read_law,
    read_orthogonality,
)
from linlab.proofs.syntax.spoken import DERIVATIVE, Spoken, find_spoken
from linlab.proofs.syntax.unread import Unread, masked, without_unread
from linlab.proofs.syntax.vectors import with_products
from linlab.proofs.syntax.worded_rules import find_worded_rule

MAX_CHARACTERS = 20_000
_MAX_BARE = 4

_TO_SPACES = str.maketrans(dict.fromkeys(MARKERS + "\n", " "))
_UNMARKED = str.maketrans("", "", MARKERS)
# Unlike in "gives -2 times the sum", or a formula that the next row continues.
_AFTER_A_RESULT = re.compile(r" *(?:[.,;]|\n|$)(?!\s*[=<>≤≥])")
_RANGE = re.compile(r"(?:1\s*(?:<=|≤)\s*)?[ijkl]\s*(?:=\s*1|<=|≤|!=|≠|=\s*[ijkl]$)")
_SHAPE = re.compile(r"(?<=[\w)'ᵀ¹]) +\( *[1knpq] *[×x*] *[1knpq] *\)(?![\^'ᵀ⁻])")  # as in `X (n×k)`
_PRIMED_DELTA = re.compile(r"(Δ|\bDelta) ?['′]")  # a reduced discriminant
_LABEL_BEFORE = re.compile(r"(?:\(?(\w{1,30})\)?\s*:|^\s*\(?(\d{1,2})[.)])[^:\n]{0,12}$")
_LABEL_AFTER = re.compile(r"[ \t.,\ue000-\ue005]*\((\w{1,3})\)")
_BY = re.compile(
    rf"[ \t,{MATH}{END_MATH}{GAP}]{{0,200}}+\n?[ \t(\[]{{0,200}}+"
    rf"(?:by|using|from)\b([^\n=.{ROW}]*)",
    re.IGNORECASE,
)


@dataclass
class Script:
    lines: list[Line]
    text: str
    ends_in_words: bool = False
    is_reversible: bool = False  # it says that its steps can be taken backwards
    # Formulas that only words join to others, by the number of lines that come before them.
    worded: dict[int, list[Line]] = field(default_factory=dict)
    remarks: list[Line] = field(default_factory=list)  # those with ≈, ∼ and the like
    spoken: list[Line] = field(default_factory=list)  # claims that a sentence spells out
    bare: list[Line] = field(default_factory=list)  # formulas with no relation, given as results
    labels: list[Line] = field(default_factory=list)  # what braces are said to equal


def read(text: str, theorem: ParsedTheorem) -> Script:
    """The formulas of a proof that may claim something. One that cannot be read has its fault."""
    try:
        if len(text) > MAX_CHARACTERS:
            raise TooLarge(f"it has over {MAX_CHARACTERS} characters")
        memory.weigh(len(text) // 50)
        typed = undressed(text)
        document = with_bold_names(without_code(typed, theorem), theorem)
        document = plain_document(document, theorem.vocabulary.knows)
        for written, plain in theorem.respellings:
            document = written.sub(plain, document)
        document = with_plain_tags(document)
        document, columns = with_columns(with_plain_limits(document), theorem)
        document = with_products(document, theorem, bool(columns))
        if theorem.abstract:
            document = with_rows_as_columns(with_ranks(document), theorem.vocabulary)
        for written, name in theorem.aliases:
            document = written.sub(f" {name} ", document)
        document = without_arguments(document, theorem)
        document = (
            _SHAPE.sub("", document) if theorem.shapes else _PRIMED_DELTA.sub(r"\1_r", document)
        )
        document, nicknames = with_nicknames(document, theorem)
        document, coefficients = with_model(document, theorem)
        increments = find_increments(document, theorem)
        nicknames |= increments | coefficients
        vocabulary = theorem.vocabulary.with_name("I", "I") if columns else theorem.vocabulary
        for word in increments | coefficients:
            vocabulary = vocabulary.with_name(word, word)
        whole, document = document, masked(document, vocabulary)
        formulas = find_formulas(document, vocabulary, theorem.citable)
    except TooLarge as fault:
        return Script([Line(1, text.strip()[:60], fault=fault)], text[:60])
    document, formulas, unread = without_unread(whole, document, formulas)
    formulas = with_intervals(document, formulas)
    lines, ending = _located(document, typed.split("\n"), formulas, theorem)
    ends_in_words = re.search(r"[^\W\d]{2,}\W+[^\W\d]{2,}", ending[:200]) is not None
    is_reversible = cues.REVERSIBLE.search(document) is not None
    reader = LineReader(theorem, lines, nicknames, columns)
    lines = reader.read()
    remarks = [
        _remark(document, remark, theorem, reader) for remark in find_remarks(document, formulas)
    ]
    for place, words, correction in find_false_claims(document):
        remarks.append(_aside(document, place, words))
        remarks[-1].fault = Fault(Problem.FALSE, correction)
    if not any(remark.fault for remark in remarks) and (rule := find_worded_rule(document)):
        remarks.append(_aside(document, *rule))
        remarks[-1].is_unconfirmed = remarks[-1].is_implied = True
    remarks += [_unread(whole, one, reader) for one in unread[:MAX_STEPS]]
    said = (_spoken(document, one, theorem, reader) for one in find_spoken(document, formulas))
    spoken = [line for line in said if line]
    for line in (line for line in spoken if line.chain.members[0].op == "diff"):
        # A derivative that is given in words is working like any other, if it is right.
        step = replace(line, leads=False, is_aside=False, is_remark=False, is_implied=True)
        before = sum(other.place <= line.place for other in lines)
        reader.worded.setdefault(before, []).insert(0, step)
    text = document.strip(" \n.…")
    bare = list(islice(_bare_results(document, formulas, reader), _MAX_BARE))
    labels = list(_labels(typed, theorem, reader))
    return Script(
        lines, text, ends_in_words, is_reversible, reader.worded, remarks, spoken, bare, labels
    )


def _labels(typed: str, theorem: ParsedTheorem, reader: LineReader) -> Iterator[Line]:
    with suppress(TooLarge):
        for number, *texts in find_labels(typed, theorem.vocabulary.knows):
            sides = [text.translate(_TO_SPACES).strip() for text in texts]
            left, right = map(reader.expression, sides)
            if left and right:
                chain = Chain(False, [left, right], ["="])
                yield Line(number, " = ".join(sides), chain=chain, is_aside=True, is_remark=True)


def _aside(document: str, place: int, text: str) -> Line:
    """A line that no step uses."""
    before, after = document[:place], document[place:]
    line = Line(1 + before.count("\n") + before.count(WRAP), text, place=place)
    line.opening, line.after = SENTENCE_END.split(before[-300:])[-1], after[:300]
    line.is_aside = line.is_remark = True
    return line


def _bare_results(document: str, formulas: list[Formula], reader: LineReader) -> Iterator[Line]:
    for formula in formulas[:MAX_STEPS]:
        start, end = formula.start, formula.end
        text = document[start:end].translate(_TO_SPACES).strip()
        if count_relations(text) or not cues.RESULTS_IN.search(
            document[max(start - 30, 0) : start]
        ):
            continue
        is_whole = _AFTER_A_RESULT.match(document[end : end + 20].translate(_UNMARKED))
        if is_whole and (value := reader.expression(text)) and value.args and value.names():
            line = _aside(document, start, text)
            line.chain = Chain(False, [value], [])
            yield line


def _unread(document: str, unread: Unread, reader: LineReader) -> Line:
    start, end = unread.formula.start, unread.formula.end
    line = _aside(document, start, " ".join(document[start:end].translate(_TO_SPACES).split()))
    if count_relations(line.text.replace(unread.notation, "")):
        message = f"`{unread.notation[:40].strip()}` cannot be checked, so no step can use it."
        line.lack = Fault(Problem.UNSUPPORTED, NO_PRODUCTS if "∏" in line.text else message)
        line.is_unconfirmed, line.side_claim = True, read_extremum(line.text, reader.expression)
    return line


def _is_outright(opening: str) -> bool:
    """A row that is a formula ends a sentence, with or without a full stop."""
    above, _, row = opening.rpartition("\n")
    is_new = not above or count_relations(above.rpartition("\n")[2]) > 0
    return cues.OUTRIGHT.fullmatch(row if is_new else opening) is not None


def _spoken(document: str, said: Spoken, theorem: ParsedTheorem, reader: LineReader) -> Line | None:
    """A line with a chain for each thing that the words may mean, if they can be read."""
    subject, variable, value = (text.translate(_TO_SPACES).strip() for text in said[2:5])
    lefts = [said.operation.format(subject)]
    if said.operation == DERIVATIVE:
        subjects = [subject] if subject else list(theorem.functions)[:1]
        inner = [name for name in theorem.functions if name in theorem.vocabulary.index_of]
        variables = [variable] if variable else [*theorem.vocabulary.variables, *inner]
        lefts = [f"diff({of}, {by})" for of in subjects for by in variables]
    right, parsed = reader.expression(value), list(filter(None, map(reader.expression, lefts)))
    if right is None or not parsed:
        return None
    line = _aside(document, said.place, f"{lefts[0]} {said.relation} {value}")
    line.is_outright = said.is_whole or _is_outright(line.opening)
    line.after = "" if said.is_whole else line.after
    line.chain, *line.rereadings = (Chain(False, [left, right], [said.relation]) for left in parsed)
    line.is_implied = not subject
    return line


def _remark(document: str, remark: Remark, theorem: ParsedTheorem, reader: LineReader) -> Line:
    """It has a chain only if it is an approximation that can be read."""
    sides = [side.translate(_TO_SPACES).strip() for side in (remark.left, remark.right)]
    line = _aside(document, remark.place, f" {remark.sign} ".join(sides))
    line.is_outright = _is_outright(line.opening.rstrip().removesuffix(remark.left.rstrip()))
    if remark.sign == APPROXIMATELY:
        left, right = (reader.expression(side, has_entries=True) for side in sides)
        if left and right:
            line.chain = Chain(False, [left, right], [APPROXIMATELY])
    elif remark.denied:
        line.denied = reader.chain(remark.denied.translate(_TO_SPACES))
    elif remark.choices:
        members = [reader.expression(text) for text in (sides[0], *remark.choices)]
        line.choices = list(filter(None, members)) if all(members) else []
    following = document[remark.place : remark.place + 300].translate(_TO_SPACES)
    if remark.sign == "⊥":
        line.side_claim = read_orthogonality(sides[0], sides[1], reader.expression)
    else:
        line.side_claim = read_law(sides[0], following, reader.expression)
    shape = theorem.shapes.get(theorem.vocabulary.exact(sides[0]) or "")
    is_judged = line.chain.members or line.denied or line.choices
    line.is_unconfirmed = not is_judged and not only_says_real(following, shape)
    return line


def _located(
    document: str, rows: list[str], formulas: list[Formula], theorem: ParsedTheorem
) -> tuple[list[Line], str]:
    """A line for each formula, not yet parsed, and the words after the last relation."""
    lines: list[Line] = []
    labels: list[str] = []
    number, sentence, opening = 1, 0, ""
    counted = after_relation = after_formula = 0
    for formula in formulas:
        between = document[counted : formula.start]
        number += between.count("\n") + between.count(WRAP)
        counted = formula.start
        source = document[formula.start : formula.end]
        text = (formula.interval or source).translate(_TO_SPACES).strip()
        typed = "\n".join(rows[number - 1 : number + source.count("\n") + source.count(WRAP)])
        line = Line(number, text, formula.leads, formula.bracketed, typed)
        line.is_remark, line.place = bool(formula.interval), formula.start
        if _RANGE.match(text):
            continue
        lines.append(line)
        link, after_formula = document[after_formula : formula.start], formula.end
        if not count_relations(text):
            is_linked = any(cue.search(link[-80:]) for cue in (cues.EQUALS, cues.HAS_MOMENT))
            line.link = link[-200:] if is_linked else None
            continue
        line.link = link[-200:] if cues.BECOMES.search(link[-80:]) else None
        line.words = document[after_relation : formula.start]
        *ended, last = SENTENCE_END.split(line.words)
        sentence += bool(ended) or (formula.leads and "\n" in last and not re.search(r"\w|,", last))
        opening = (
            last if ended or not lines[:-1] or sentence != lines[-2].sentence else opening + last
        )
        line.sentence, line.opening = sentence, opening[-300:]
        after_relation = formula.end
        if by := _BY.match(document, formula.end):
            line.cites = _citations(by[1], theorem, labels)
        row = line.words.rpartition("\n")[2][-80:]
        label = _LABEL_BEFORE.search(row) or _LABEL_AFTER.match(document, formula.end)
        if label and (name := label[1] or label[2]) not in theorem.citable:
            line.label = name
            labels.append(name)
    with_relations = [line for line in lines if count_relations(line.text)]
    following = [*(line.words for line in with_relations[1:]), document[after_relation:]]
    for line, words in zip(with_relations, following, strict=False):
        line.after = words[:300]
    return lines, _BY.sub("", document[after_relation:], count=1)


def _citations(text: str, theorem: ParsedTheorem, labels: list[str]) -> list[str]:
    """The facts, laws and earlier labels named after a `by`, forgiving case and plurals."""
    known, found = [*theorem.citable, *labels], []
    for word in re.findall(r"[^\s,;+&()\[\]`'\".\ue000-\ue005]+", text[:300]):
        alike = [name for name in known if _loosely(name) == _loosely(word)]
        if word in known or len(set(alike)) == 1:
            found.append(word if word in known else alike[0])
        elif fact := theorem.fact_defining.get(theorem.vocabulary.exact(word) or ""):
            found.append(fact)
    return list(dict.fromkeys(found))


def _loosely(citation: str) -> str:
    return spelling(citation).lower().removesuffix("s") or citation
