"""Parses a proof's formulas in turn, keeping the names that the student introduces.

An abbreviation is replaced by its tree, so it can prove nothing that the long form cannot. A
variable stands for any number, so a claim about it must hold whatever its value.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from linlab.proofs import memory
from linlab.proofs.faults import Fault, Problem, TooLarge
from linlab.proofs.syntax import cues
from linlab.proofs.syntax.columns import entry_of
from linlab.proofs.syntax.derivatives import with_derivatives
from linlab.proofs.syntax.eigenvectors import Eigenpair, find_eigenpair
from linlab.proofs.syntax.entries import UnreadEntries, with_entries_apart
from linlab.proofs.syntax.increments import changed_by, with_increments
from linlab.proofs.syntax.indices import KRONECKER
from linlab.proofs.syntax.layout import spelled_out
from linlab.proofs.syntax.letters import LETTER, Letters
from linlab.proofs.syntax.lexer import RELATION, SIGMA, WORD, UnknownName
from linlab.proofs.syntax.lines import SENTENCE_END, Line, count_relations, first_member
from linlab.proofs.syntax.names import GREEK, nearest, spelling
from linlab.proofs.syntax.parsed_theorem import ParsedTheorem
from linlab.proofs.syntax.parser import Abbreviation, Chain, parse
from linlab.proofs.syntax.tree import FREE, Node, variable_letter

MAX_LINE_LENGTH = 3_000
MAX_STEPS = 150
# In all the formulas, spaces apart and with abbreviations written out: this bounds the parsing.
MAX_SYMBOLS = 8_000
_MAX_AHEAD = 20
_MAX_WORDED = 12
_SIDES = ("LHS", "RHS")
_SUMS_OF_PRODUCTS = ("Sxy", "Syy")
_DELTA = "delta_ij"
_PARSED = memory.Table()

_DEFINITION = re.compile(
    rf"(?P<name>(?P<word>(?>{WORD}))(?:\^\{{?2\}}?|²)?)\s*(?:\(\s*(?P<parameter>{WORD})\s*\)\s*)?"
    r"(?P<sign>:=|≔|≡|=)\s*"
)
_NAMED_AFTER = re.compile(
    rf"(?<=[^<>!:=])\s*(?:(?P<sign>=:|:=|[≡≔])|=)\s*(?P<name>(?>{WORD}))\s*"
    rf"(?:\(\s*(?P<parameter>{WORD})\s*\)\s*)?$"
)
# Unlike Φ, these letters may be said to equal a result without claiming anything.
_FUNCTION_LETTER = re.compile("[A-Za-zΛσ]|Lambda|sigma")
# `c0 = b0 + d0` defines d0, and `y_i = E(y_i) + u_i` defines u_i.
_SHIFTED = re.compile(
    rf"(?P<whole>[^=<>≤≥:!]+)=(?P<part>[^=<>≤≥]+)(?P<sign>[-−+])\s*(?P<name>{WORD})\s*"
)
_SAYS_WHICH = re.compile(r"([A-Za-z]{2,5})\s*:?=\s*([A-Za-z]{2,12})(?:_\{?e\}?)?\s*")
_OF_AN_ANGLE = re.compile(rf"\b(?:cos|sin)(?:\^\{{?2\}}?|²)?[\s(]*({WORD})")
_PRIMED = re.compile(r"\b(\w)['′]")
_PLACEHOLDER = re.compile(r"[^\W\d_][a-zà-ÿ]{3,}")


def _with_each_sign(line: Line) -> list[Line]:
    """A formula with ± is two formulas."""
    if "±" not in line.text and "∓" not in line.text:
        return [line]
    texts = (line.text.translate(str.maketrans("±∓", signs)) for signs in ("+-", "-+"))
    return [replace(line, text=text, rereadings=[], variables=[], is_signed=True) for text in texts]


class LineReader:
    def __init__(
        self,
        theorem: ParsedTheorem,
        lines: list[Line],
        nicknames: dict[str, str],
        columns: dict[str, Node],
    ) -> None:
        self._theorem = theorem
        self._own = theorem.vocabulary
        self._vocabulary = theorem.vocabulary
        self._variables = theorem.vocabulary  # with the student's own names for them
        self._lines = [one for line in lines for one in _with_each_sign(line)]
        self._abbreviations: dict[str, Abbreviation] = {}
        self._ahead: set[Line] = set()  # the definitions that were read before their turn
        self._free: set[str] = set()  # the variables, which may be given one value after another
        self._eigenpair: Eigenpair | None = None
        self._symbols = 0
        self._place = 0  # of the line whose turn it is
        self._times_parsed: Counter[str] = Counter()
        self.worded: dict[int, list[Line]] = {}
        for name, side in zip(_SIDES, theorem.goals[0].equation, strict=True):
            if not self._own.exact(name):
                self._define(name, Abbreviation(side))
        self._nicknames = nicknames
        for word, name in nicknames.items():
            self._define(word, Abbreviation(Node("name", (), text=name)))
        self._columns = columns
        for word, body in columns.items():
            self._define(word, Abbreviation(body))
        if theorem.independent and list(theorem.counts) == ["i"]:
            self._define(_DELTA, Abbreviation(KRONECKER))

    def _define(self, name: str, abbreviation: Abbreviation) -> None:
        self._abbreviations[f"={name}"] = abbreviation
        self._vocabulary = self._vocabulary.with_name(name, f"={name}")
        body = abbreviation.body.meaning()
        if body.op == "name" and body.text in (*self._own.variables, *self._own.functions):
            self._variables = self._variables.with_name(name, body.text)
        elif len(self._own.variables) == 1 and self._own.variables[0] in body.names():
            self._variables = self._variables.with_variable(name)

    def read(self) -> list[Line]:
        kept: list[Line] = []
        steps = 0
        for place, line in enumerate(self._lines):
            self._place, claims = place, count_relations(line.text)
            is_lone = not claims and not self._is_continued(place)
            if line.link and (is_lone or claims):
                self._read_worded(place, kept)
            if is_lone:
                continue
            if re.match(r"det\s*[<>!≠]", line.text) or self._explains_a_function(line.text):
                continue
            try:
                steps += max(claims, 1)
                if steps > MAX_STEPS:
                    raise TooLarge(f"it has over {MAX_STEPS} steps")
                self._fill(line, place)
            except Fault as fault:
                line.fault = fault
                is_in_passing = isinstance(fault, UnreadEntries) and not line.leads
                if is_in_passing or (line.is_remark and not isinstance(fault, TooLarge)):
                    line.fault, line.is_aside = None, True
                elif line.bracketed and fault.problem == Problem.SYNTAX:
                    continue
            if claims or not line.fault or line.leads or isinstance(line.fault, TooLarge):
                kept.append(line)
            if steps > MAX_STEPS or self._symbols > MAX_SYMBOLS:
                break
        return kept

    def _explains_a_function(self, text: str) -> bool:
        """As `log = ln` and "log = natural log" do."""
        if not (match := _SAYS_WHICH.fullmatch(text)):
            return False
        first, second = map(self._own.function, match.groups())
        return first is not None and (first == second or match[2] == "natural")

    def _read_worded(self, place: int, kept: list[Line]) -> None:
        """After "which equals", a formula may go on from the one before, a chain or a goal."""
        line, previous = self._lines[place], self._lines[max(place - 1, 0)]
        text = first_member(line.text)
        value = self.expression(text) if sum(map(len, self.worded.values())) < _MAX_WORDED else None
        if value is None or (text != line.text and not value.meaning().args):
            return
        starts = [side for goal in self._theorem.goals for side in goal.equation]
        starts = [side for side in starts if value.meaning().args]
        is_subject = previous is not line and len((line.link or "").split()) < 6
        if is_subject and (subject := self.expression(previous.text)):
            starts.insert(0, subject)
        if moment := cues.HAS_MOMENT.search(line.link or ""):
            # The words may mean any sum in the latest formula, or one term of it.
            members = (member for other in kept[-1:] for member in other.chain.members[-1:])
            sums = [node for member in members for node in member.walk() if node.op == "sum"]
            meant = [*starts[: int(is_subject)], *sums, *(total.args[0] for total in sums)]
            starts = [Node("Var" if moment[1] else "E", (node,)) for node in meant]
        chains = [Chain(False, [start.moved(0, 0), value], ["="]) for start in starts]
        worded = replace(line, text=text, leads=False, is_implied=True, rereadings=chains)
        worded.chain = Chain(True, [value], ["="])
        self.worded.setdefault(len(kept), []).append(worded)

    def expression(self, text: str, has_entries: bool = False) -> Node | None:
        """A short formula with no relation, parsed, if it can be."""
        chain = None if count_relations(text) else self.chain(text, has_entries)
        return chain and chain.members[0]

    def chain(self, text: str, has_entries: bool = False) -> Chain | None:
        """A short formula, parsed, if it can be."""
        if len(text) > MAX_LINE_LENGTH // 10:
            return None
        try:
            text = spelled_out(text)
            if has_entries and self._theorem.abstract:
                text = with_entries_apart(text, self._vocabulary)
            return self._parsed(with_derivatives(text, self._own))
        except Fault:
            return None

    def _parsed(self, text: str, reread: tuple[str, ...] = (), pairs: bool = False) -> Chain:
        """Proofs may share a tree, but not the lines of one proof, which are told apart by them."""
        formula = text, reread, pairs, self._vocabulary, *self._abbreviations.items()
        occurrence = self._times_parsed[text] = self._times_parsed[text] + 1
        chain: Chain | None = _PARSED.get((formula, occurrence))
        if chain is None:
            chain = parse(text, self._vocabulary, self._abbreviations, reread, pairs)
            memory.weigh(len(formula) // 4 + sum([member.size for member in chain.members]))
            _PARSED.keep((formula, occurrence), chain)
        return chain

    def _is_continued(self, place: int) -> bool:
        """Whether a formula with no relation is the start of the next one."""
        following = self._lines[place + 1 : place + 2]
        if not following or not re.match(RELATION, following[0].text):
            return False
        line = self._lines[place]
        row = [
            other for other in self._lines[max(place - 9, 0) : place] if other.number == line.number
        ]
        is_remark = line.bracketed or any(count_relations(other.text) for other in row)
        # As in "mu is a constant, so this is", between two rows of one chain.
        between = following[0].words[-200:].rpartition(line.text)[2]
        is_remark = is_remark or bool(place and len(re.findall(r"[^\W\d]{2,}", between)) > 4)
        return not is_remark and not re.search(r"\w:\s*$", following[0].words[-9:])

    def _fill(self, line: Line, place: int) -> None:
        if len(line.text) > MAX_LINE_LENGTH:
            line.text = line.text[:60]
            raise TooLarge("the line is too long")
        text = spelled_out(line.text)
        if self._theorem.abstract:
            pair = self._eigenpair = self._eigenpair or find_eigenpair(text, self._theorem)
            if pair and not any(map(self._is_taken, pair[1:])) and self._of_pair(pair, line, text):
                return
            named = _DEFINITION.match(text)
            is_new = named and (named["sign"] != "=" or self._is_introduced(line, named["name"]))
            kept = named.end() if named and is_new else 0
            text = text[:kept] + with_entries_apart(text[kept:], self._vocabulary)
        whole = with_derivatives(text, self._variables if self._own.variables else self._vocabulary)
        if any(map(changed_by, self._nicknames.values())):
            whole = with_increments(whole, self._theorem, self._vocabulary.exact)
        line.text = whole
        functions = [name for name, own in self._abbreviations.items() if own.parameter]
        has_slopes = not (self._own.variables or self._own.shapes)
        if (
            functions
            and not has_slopes
            and any(self._vocabulary.exact(f) in functions for f in _PRIMED.findall(whole))
        ):
            line.is_aside = True  # a derivative that cannot be worked out as it is read
            return
        name, parameter, line.text = self._definition(line, place)
        # Each function has a parameter of its own, so that it captures no other variable.
        outside = self._vocabulary
        bound = self._own.exact(parameter or "") or f"{FREE}{parameter}#{place}"
        if parameter:
            self._vocabulary = outside.with_name(parameter, bound)
        try:
            self._parse(line, place, whole)
        finally:
            if parameter and outside.exact(parameter):
                self._vocabulary = self._vocabulary.with_name(
                    parameter, outside.exact(parameter) or ""
                )
        if name and not (self._is_introduced(line, name) or re.search("[:≔≡]", whole)):
            # A matrix's size has a meaning already, so `tr(H) = n` is a claim.
            line.is_unconfirmed |= name in self._theorem.sizes
        if line.is_aside:
            line.text = whole
        elif name and (not line.chain.continues or whole.startswith(line.text)):
            line.defines = name
            # Of `p = 1/(1 + exp(-z)) =: F(z)`, it is the last member that has the parameter.
            bodies = (m for m in line.chain.members[::-1] if whole.startswith(line.text))
            body = next((m for m in bodies if bound in m.names()), line.chain.members[0])
            self._define(
                self._in_own_letter(name), Abbreviation(body, bound if parameter else None)
            )
            self._define_root(name, line.chain.members[0])
            if name in _SIDES:
                self._start_from_goal(line, _SIDES.index(name))

    def _in_own_letter(self, name: str) -> str:
        """To define `w_j` is to define `w_i`."""
        indices = self._own.indices
        return re.sub(r"_\{?[jk]\}?$|ⱼ$", f"_{indices[0]}", name) if len(indices) == 1 else name

    def _of_pair(self, pair: Eigenpair, line: Line, text: str) -> bool:
        """Reads a line about an eigenvector, if it can. Any other claim of it is for a person."""
        chain = None
        with suppress(UnknownName):
            if pair.is_subject_of(text):
                self._count(len(text))
                chain = pair.read(text, self._theorem, self._abbreviations)
        if chain is None:
            line.is_unconfirmed = pair.is_in(text)
            return False
        line.text, line.chain, line.is_aside = text, chain, pair.is_a_case(text)
        line.is_unconfirmed = line.is_aside and not cues.ONE_CASE.search(line.around)
        if re.match(rf"\W*{cues.FOR_EVERY}{re.escape(pair.vector)}\b", line.after):
            line.is_aside = line.is_unconfirmed = True
        return True

    def _define_root(self, square: str, value: Node) -> None:
        """`se^2 = ...` names its root too, if the proof has `se` alone."""
        root = re.sub(r"\^.*|²", "", square)
        alone = rf"\b{re.escape(root)}(?!\w| *\^)"
        if root != square and any(re.search(alone, line.text) for line in self._lines):
            self._define(root, Abbreviation(Node("sqrt", (value,))))

    def _start_from_goal(self, line: Line, side: int) -> None:
        """`LHS = ...` starts from that side of a goal, if it is true of one."""
        readings = [
            chain._replace(
                members=[goal.equation[side].moved(0, 0), *chain.members],
                relations=["=", *chain.relations],
            )
            for chain in [line.chain, *line.rereadings]
            for goal in self._theorem.goals
        ]
        line.defines, line.rereadings = None, [*readings[1:], line.chain, *line.rereadings]
        line.chain = readings[0]

    def _parse(self, line: Line, place: int, whole: str) -> None:
        """A name that a line uses may be defined further on, as after "where", or be a variable."""
        is_claim = line.text == whole
        while True:
            self._count(len("".join(line.text.split())))
            try:
                line.chain = self._parsed(line.text, pairs=is_claim)
                break
            except UnknownName as unknown:
                if self._is_about_an_angle(whole):
                    line.is_aside = True
                    return
                letters, is_rule = self._letters().foreign(whole)
                is_bound = re.search(rf"{cues.FOR_EVERY}{re.escape(unknown.word)}\b", line.opening)
                if not is_rule and not is_bound and self._define_ahead(unknown.word):
                    continue
                if self._define_term(unknown.word):
                    continue
                variables = [x for x in sorted(letters) if self._may_be_variable(x, whole)]
                if (
                    not is_rule
                    and variables
                    and len(variables) == len(letters)
                    and not line.variables
                ):
                    line.variables.append(unknown)
                    for letter in variables:
                        self._vocabulary = self._vocabulary.with_name(letter, FREE + letter)
                    self._free.update(variables)
                    continue
                if is_rule and self._define_ahead(unknown.word):
                    continue
                if letters and (is_rule or not line.leads):
                    line.is_aside, line.rule_letters = True, letters
                    return
                if self._is_in_words(unknown.word, line):
                    line.is_aside = True
                    return
                raise
        parts = [node for member in line.chain.members for node in member.walk()]
        self._count(sum(node.size for node in parts if node.op == "abbreviation"))
        self._count(max(len(parts) - 2 * len(line.text), 0))
        any_numbers = (n for n in parts if n.text[:1] == FREE and not changed_by(n.text))
        if not line.variables and (free := next(any_numbers, None)):
            line.variables.append(UnknownName(variable_letter(free.text), free.start, self._own))
        doubts = sorted(line.chain.doubts)
        for size in range(1, len(doubts) + 1):
            for reread in combinations(doubts, size):
                self._reread(line, line.text, reread)
        if re.match(r"[-−–] ", line.text) and line.leads:
            self._reread(line, " " + line.text[1:], ())  # the bullet of a list
        if line.chain.continues and line.bracketed:
            # As in "(y'X b is a number, so = b'X'y)".
            before = (other for other in self._lines[max(place - 3, 0) : place] if other.bracketed)
            subjects = (self.expression(o.text) for o in before if o.number == line.number)
            for subject in filter(None, subjects):
                members = [subject.moved(0, 0), *line.chain.members]
                line.rereadings.append(line.chain._replace(continues=False, members=members))

    def _is_about_an_angle(self, text: str) -> bool:
        """As `rho = cos(theta)` is, where the angle is nothing that the exercise has."""
        angles = _OF_AN_ANGLE.findall(text)
        return bool(angles) and not any(map(self._is_taken, angles))

    def _is_in_words(self, word: str, line: Line) -> bool:
        """As in "both denominators are > 0", or "estimate = truth + noise"."""
        if all(
            _PLACEHOLDER.fullmatch(each) and not self._is_taken(each)
            for each in re.findall(r"\w+", line.text)
        ):
            return True
        is_word = re.fullmatch("[a-zà-ÿ]{2,}", word) and not nearest(word, self._own.latex)
        return bool(is_word) and "=" not in re.sub("[<>!]=", "", line.text)

    def _reread(self, line: Line, text: str, doubts: tuple[str, ...]) -> None:
        self._symbols += len(text) // 8
        try:
            line.rereadings.append(self._parsed(text, doubts))
        except Fault:
            return

    def _count(self, symbols: int) -> None:
        self._symbols += symbols
        if self._symbols > MAX_SYMBOLS:
            raise TooLarge(f"it has over {MAX_SYMBOLS} symbols")

    def _may_be_variable(self, letter: str, text: str = "") -> bool:
        is_indexed = re.search(rf"{letter[0]}(?:_\{{?i|ᵢ)", text)  # x_i is spelled as ξ is
        is_plain = len(letter) == 1 or (letter in GREEK.values() and not is_indexed)
        return is_plain and letter.islower() and letter not in "ij" and not self._theorem.shapes

    def _define_ahead(self, word: str) -> bool:
        following = self._lines[self._place + 1 : self._place + MAX_STEPS]
        ahead = (_DEFINITION.match(line.text) for line in self._lines[self._place + 1 :])
        if self._may_be_variable(word) and sum(bool(m and m["name"] == word) for m in ahead) > 1:
            return False  # a variable, which is given one value after another
        for later, line in enumerate(following, self._place + 1):
            match = _DEFINITION.match(line.text)
            if (
                not match
                or match["parameter"]
                or line in self._ahead
                or len(self._ahead) > _MAX_AHEAD
            ):
                continue
            name = spelling(match["name"])
            is_meant = spelling(word).startswith(name) or (len(name) < 3 and name in spelling(word))
            if (
                is_meant
                and not self._vocabulary.knows(name)
                and self._is_new(name, False, later - 1)
            ):
                self._ahead.add(line)
                early = replace(line, rereadings=[], variables=[], opening="let")
                self._fill(early, later)
                return early.defines is not None
        return False

    def _define_term(self, word: str) -> bool:
        """Where a function `l` is a sum, `l_i` is its i-th term. Of a column, it is the entry."""
        key = spelling(word)
        whole = self._vocabulary.exact(key[:-1]) or ""
        total, column = self._theorem.definitions.get(whole), self._abbreviations.get(whole)
        term = total.args[0] if total and total.op == "sum" else column and entry_of(column.body)
        if term is None or key[-1] not in self._own.indices:
            return False
        is_new = f"={word}" not in self._abbreviations
        self._define(word, Abbreviation(term))
        return is_new

    def _definition(self, line: Line, place: int) -> tuple[str | None, str | None, str]:
        """The name that a line defines, if any, its parameter, and the rest of the line."""
        text = line.text
        if not re.match(SIGMA, text) and (match := _DEFINITION.match(text)):
            name, parameter, rest = match["name"], match["parameter"], text[match.end() :]
            declared = match["sign"] != "=" or self._is_introduced(line, name)
            if name in _SIDES and rest.strip() in _SIDES:
                return None, None, text
            if parameter:
                if self._is_new_function(name, parameter, declared):
                    return name, spelling(parameter), rest
            elif name != match["word"] and self._is_taken(match["word"]):
                return None, None, text  # the square of a name
            elif line in self._ahead or self._is_new(name, declared, place):
                return name, None, rest
        if (match := _SHIFTED.fullmatch(text)) and self._is_solved_for(match, place):
            whole, part = (f"({side.strip()})" for side in match.group("whole", "part"))
            return (
                match["name"],
                None,
                f"{whole} - {part}" if match["sign"] == "+" else f"{part} - {whole}",
            )
        if (match := _NAMED_AFTER.search(text[-60:])) and (
            match["sign"] == "=:" or not re.match(RELATION, text)
        ):
            name, parameter = match["name"], match["parameter"]
            if parameter:
                is_meant = match["sign"] or (
                    _FUNCTION_LETTER.fullmatch(name) and count_relations(text) > 1
                )
                is_meant = is_meant and self._is_new_function(name, parameter, True)
            else:
                is_meant = match["sign"] or (len(name) == 1 and self._is_used(name, place))
            if is_meant and not self._is_taken(name):
                return name, parameter and spelling(parameter), text[: -len(match[0])]
        return None, None, text

    def _is_solved_for(self, shifted: re.Match[str], place: int) -> bool:
        """Whether the last term of an equation is a new name, and nothing else defines it."""
        whole, part, name = (text.strip() for text in shifted.group("whole", "part", "name"))
        if self._is_taken(name) or not self._is_used(name, place):
            return False
        if not re.fullmatch(WORD, whole):
            # As in `y_i - ybar = b (x_i - xbar) + e_i`, and not in a rule about other letters.
            terms = (self._own.exact(word) for word in re.findall(WORD, whole))
            if not any(term in self._own.index_of for term in terms) or spelling(name)[1:] != "i":
                return False
        elif not self._is_taken(whole):
            return False
        if re.fullmatch(WORD, part) and self._is_taken(part):
            return True
        later = (_DEFINITION.match(line.text) for line in self._lines[place + 1 :])
        is_defined = any(match and spelling(match["name"]) == spelling(name) for match in later)
        return bool(LETTER.fullmatch(name)) and not (
            is_defined or self._letters().is_misspelt(name)
        )

    def _is_new_function(self, name: str, parameter: str, declared: bool) -> bool:
        """Without "let", `f(d) = 0` is a claim if d already stands for something."""
        if self._is_taken(name) or parameter in "ij":
            return False
        if self._own.knows(parameter):
            # As `f(p) = log(p/(1 - p))`, where there are only numbers.
            own = self._own
            return bool(own.exact(parameter)) and not (
                own.indices or own.random or own.variables or self._theorem.shapes
            )
        meaning = self._vocabulary.exact(parameter) or self._vocabulary.reindexed(parameter)
        return declared or not meaning or meaning[0] == FREE

    def _is_introduced(self, line: Line, name: str) -> bool:
        """Whether a "let" leads up to the name. One further back covers only a new name."""
        own_words = SENTENCE_END.split(line.words[-60:])[-1]
        words = own_words if self._vocabulary.exact(name) else line.opening
        is_result = self._vocabulary.exact(name) and cues.OBTAINS.search(words[-60:])
        return cues.DEFINES.search(words[-60:]) is not None and not is_result

    def _is_taken(self, name: str) -> bool:
        return self._letters().is_taken(name)

    def _letters(self) -> Letters:
        return Letters(self._theorem, self._vocabulary)

    def _is_new(self, name: str, declared: bool, place: int) -> bool:
        """Without "let", a line about a known name is a claim, and a misspelt name is not new."""
        own = self._own
        if name in self._columns and declared and "rows(" in self._lines[place].text:
            return True
        if own.exact(name) or name in ("i", "j", "E", *self._nicknames):
            return False
        if own.function(name):
            return True
        if (self._vocabulary.exact(name) or "")[:1] == FREE:
            return True
        if name in self._free and cues.CHOOSES.search(self._lines[place].words[-40:]):
            return True
        if name in _SIDES or (_PLACEHOLDER.fullmatch(name) and not nearest(name, own.latex)):
            return not own.resolve(name)
        if declared:
            # "Write HH = H" and "let rss = ..." speak of what is there already.
            parts = own.resolve(name)
            return not parts or (self._is_used(name, place) and not (name.isupper() and parts[1:]))
        if self._is_taken(name):
            return False
        is_usual = len(name) == 1 or (spelling(name) in _SUMS_OF_PRODUCTS and own.exact("y_i"))
        return bool(is_usual) or not nearest(name, own.latex) or self._is_used(name, place)

    def _is_used(self, name: str, place: int) -> bool:
        key, later = spelling(name), (line.text for line in self._lines[place + 1 : place + 80])
        return any(key in spelling(text) and "=" in text for text in later)
