"""What the words before a formula say about it, in the languages that the checker knows.

A cue never makes a claim true. Without one, a formula is simply a claim to be checked.
"""

import re


def _any_of(stems: str, ending: str = "") -> re.Pattern[str]:
    choices = "|".join(re.sub(r"_(?!\?)", r"\\s+", stem) for stem in stems.split())
    return re.compile(rf"(?<![a-zà-ÿ])(?:{choices}){ending}", re.IGNORECASE)


_WHOLE = r"\b"

# "Let A = ...": a new name follows.
DEFINES = _any_of(
    r"let defin\w* défin\w* write writing put putting set setting denot\w* call introduc\w* try "
    r"soit soient pos(?:ons|e|ant) not(?:ons|ant) on_note sei seien setze\w* sea sean sia siano "
    r"seja poniamo pongamos llam\w* пусть обозначим 令 设",
    _WHOLE,
)
# "With t = ...": a variable is given a value.
CHOOSES = _any_of(
    r"with for at and or take taking choos\w+ pick\w* avec pour et pren\w+ mit für und con para",
    r"\W*$",
)
# "We must show that ...": the goal is only being stated.
ANNOUNCES = _any_of(
    r"to_(?:show|prove|derive|establish|verify|check|be_\w+) want wts goals? aim claim target "
    r"(?:we|us|must|will|shall)_(?:show|prove) (?:dé)?montr(?:er|ons) prouv(?:er|ons) veut "
    r"voulons objectif "
    r"but_est zeigen behauptung ziel (?:de)?mostra(?:r|re|remos) probar provar queremos vogliamo "
    r"доказать докажем 求证 要证",
    _WHOLE,
)
# "It is obvious that ...": no reason is being given.
OBVIOUS = _any_of(
    r"obvi\w+ clear(?:ly)? trivial\w* [eé]vide\w+ offensichtlich ovvi\w+ очевидно 显然", _WHOLE
)
# "It is well known that ...", "after some algebra": the reason is being withheld.
WITHHOLDS = _any_of(
    r"standard_(?:result|fact) well.known known_(?:that|result) lectures? textbook formula_sheet "
    r"connu\w* cours "
    r"bekannt\w* vorlesung conocid\w+ sabido noto can_(?:be_shown|show|check) easy_to admis "
    r"after_(?:a_little|a_bit_of|\w+|some_\w+)_(?:algebra|calculations?|computations?) turns_out "
    r"(?:everything|it_all)_(?:cancels|simplifies) "
    r"après_(?:\w+_)?calculs? nach_\w+_rechnung reader lecteur leser lector routine tedious "
    r"omit\w* skip\w* somehow (?:scrap|scratch|rough)_(?:paper|work) in_my_head brouillon",
    _WHOLE,
)
# "This is negligible", "on average it cancels": the reason is not an exact one.
ROUGHLY = re.compile(
    r"≈(?!\W*\d+[.,]\d)|negligible|négligeable|vernachlässig|despreciable|"
    r"(?:roughly|approximately|nearly|almost) (?:zero|0|equal|the same|cancel)",
    re.IGNORECASE,
)
BY_CHANCE = re.compile(r"on average|in expectation|independent(?! of)|at random", re.IGNORECASE)
# "We need ..., so it must hold": a claim is true because it would be handy.
WISHES = re.compile(
    r"\b(?:need|want|require)\b.*\b(?:must|has to|have to) (?:hold|be true)", re.DOTALL
)
# "..., because ...": the reason comes after the claim.
BECAUSE = _any_of(
    r"because since as for where using indeed car puisque parce en_effet denn weil da porque pues "
    r"ya_que perché poiché pois так_как 因为",
    _WHOLE,
)
_SINCE = (
    r"since because given we_know(?:_that)? puisque comme sachant on_sait da weil wegen como "
    r"ya_que puesto_que dado_que sabemos poiché siccome так_как поскольку 因为 由于"
)
SINCE = _any_of(rf"{_SINCE} ^\W*as", _WHOLE)
# "Since ...", "using ...", just before a formula: it is offered as something already known.
INVOKES = _any_of(
    rf"{_SINCE} using by (?:^|[.;]\s)\W*as en_utilisant usando mit",
    r"(?:\W+(?:the|fact|that|que|dass|che|we|have|know|result|claim|identity))*[^\w:.]*$",
)
THEREFORE = _any_of(
    r"so thus hence therefore gives means implies donc d'où ainsi also daher folgt luego tanto "
    r"quindi",
    _WHOLE,
)
DRAWS = re.compile(rf"{THEREFORE.pattern}|such that|shows that|it follows", re.IGNORECASE)
# All the words between two formulas, if they say that the second follows from the first.
IMPLIES = re.compile(
    r"\W*(?:(?:and|which|this|that|ce\s+qui|cela|das|esto|lo\s+que)\s+)?"
    r"(?:⇒|⟹|=+>|(?:impli\w+|gives|yields|donne|entraîne|daraus folgt)\b)",
    re.IGNORECASE,
)
SO = _any_of(
    r"^\W*(?:(?:and|et|und|y)_)?(?:so|then|thus|hence|therefore|donc|alors|d'où|also|dann|somit|"
    r"luego|entonces|quindi|allora|we_(?:get|obtain))",
    _WHOLE,
)
# "Multiplying by n, ...", "en divisant": something is done to the line above.
GOES_ON = _any_of(r"^\W*(?:\w+ing|en_\w+ant|i\.e|that_is|or)", _WHOLE)
# All the words before a formula, if they only name what is done to the line above.
OPERATES = _any_of(
    r"^\W*(?:now_)?(?:multipl|divid|divis|squar|rearrang|invert|"
    r"(?:put|plug|substitut)(?=\w*_th[ie]s))",
    r"\w*(?:\s+(?:both sides|through|this|these|it|out|in))*(?:\s+(?:by|par|por)\s+\S+)?"
    r"(?:\W+(?:gives|we get|to get))?\W*$",
)
PUTS_IN = _any_of("plug substitut insert put(?:ting)?_in")
EXPANDS = _any_of(r"^\W*(?:expand\w*|that_is|i\.e|multiplying_out|en_développant)", r"\W*$")
SQUARES = _any_of(r"squar(?:e|ing)_both ^\W*squaring au_carré quadrier\w+", _WHOLE)
DIVIDES = _any_of(r"divid\w+ divis\w+ cancel(?:l?ing)?_(?:the|by) teil(?:en|t)", _WHOLE)
# "If h = 0 we are done; otherwise ...".
BY_CASES = _any_of(
    "if otherwise else unless cases? si sinon cas wenn falls sonst fall caso se", _WHOLE
)
# "..., which equals", just before a formula that has no relation of its own.
EQUALS = _any_of(
    r"is equals? becomes? gives? leaves? (?:simplifies|reduces|equal)_to definition_of vaut "
    r"(?:this|it)_into est égale?_à ist gleich ergibt es igual_a uguale_a è",
    r"(?:\W+(?:therefore|thus|then|just|exactly|precisely|simply|again|now|donc|bien|also))*[^\w.]*$",
)
# "So we are left with", just before a chain: it starts from what was being worked out.
BECOMES = _any_of(
    r"it['’]?s (?:it|this)_is left_with remains_is becomes? "
    r"(?:simplifies|reduces)_to devient il_reste queda",
    r"\W*$",
)
# "The numerator has variance", just before a formula that has no relation of its own.
HAS_MOMENT = re.compile(
    r"\bha(?:s|ve) (?:an? )?(?:(variance)|mean|expect\w+(?: value)?)(?: of)?\W*$"
)
# "..., which is the result", "QED": a goal is said to have been reached.
CONCLUDES = re.compile(
    _any_of(
        r"result claim\w* statement identity assertion goal theorem proof prove[sdn] done "
        r"finish\w* required desired wanted asked q\.?e\.?d c\.?q\.?f\.?d c\.?q\.?d "
        r"résultat voulue? conclu\w+ demandée? behaupt\w+ beweis\w* bewiesen fertig zu_zeigen "
        r"giv(?:es|ing)_(?:the|both)_(?:\w+_){0,2}equations? "
        r"resultado demostra\w+ quer[ií]a\w* tesi 证毕 得证 доказа\w+",
        _WHOLE,
    ).pattern
    + "|[∎□■▢✓]",
    re.IGNORECASE,
)
# Beside `λ = 1`: it is one case of several.
ONE_CASE = _any_of("or ou oder o if si wenn with for", _WHOLE)
BOTH = _any_of("both two equations deux équations beide gleichungen amb[ao]s ecuaciones", _WHOLE)
# "I cannot get the result from here", "it remains to show the claim".
LEAVES_OPEN = _any_of(
    r"not cannot \w+n['’]t unable stuck time remains? rest still todo should would hope\w* need\w* "
    r"similar\w* analog\w+ likewise pas reste nicht bleibt no falta non",
    _WHOLE,
)
# Just before a goal: the writer cannot reach it, or leaves it for later.
STUCK = _any_of(
    r"(?:not|\w+n['’]t)_(?:see|know|sure)_how (?:cannot|can['’]t|unable_to|couldn['’]t|could_not)_"
    r"(?:get|show|prove|derive|reach|obtain) arrive_pas_à vois_pas_comment",
    r"(?:\W+\w+){0,4}\W*$",
)
DEFERS = _any_of(
    r"remains_to_\w+(?:_\w+)? still_(?:need|have)_to_\w+ suppose assume reste_à_\w+ supposons "
    r"bleibt_zu_zeigen falta_\w+",
    r"(?:\W+(?:that|que|dass))?\W*$",
)
SAME_SIGN = re.compile(
    r"same sign|sign of|signs? (?:agree|match|are the same)|m[êe]me signe|signes? (?:de|sont les)|"
    r"vorzeichen|mismo signo|stesso segno|同号",
    re.IGNORECASE,
)
REVERSIBLE = re.compile(r"r[eé]versib|umkehrbar|[eé]quivalen[cz][ei]", re.IGNORECASE)
# Just after a formula, as in "n xbar plus 1": it does not end where it was read to.
GOES_ON_IN_WORDS = re.compile(
    r"[ \ue000-\ue005]*(?:(?:plus|minus|times|divided by|//|--|%)[ \ue000-\ue005]+\d|squared\W*\n"
    r"|(?:plus|minus)[ \ue000-\ue005]+\w+[ .\ue000-\ue005]*(?:\n|$))"
)
# "Suppose that ...": what follows is taken as true.
SUPPOSES = _any_of(
    r"assum(?:e|ing) suppos\w+ admett\w+ angenommen annahme nehmen supon\w+ suppon\w+ asum\w+ "
    r"start(?:ing)?_(?:from|with) part(?:ons|ant)_de предположим 假设",
    _WHOLE,
)
# "..., which is impossible": what was supposed cannot hold.
CONTRADICTS = _any_of(
    r"contradi\w+ contraddi\w+ absurd\w* assurd\w+ imposs?ib\w+ widerspr\w+ unmöglich "
    r"cannot_(?:be|hold|happen) never_negative противореч\w+ 矛盾",
    _WHOLE,
)
# The same just before a formula, which is then the impossible one, or the one that it goes against.
CONTRADICTS_NEXT = re.compile(rf"{CONTRADICTS.pattern}[^\w.]*$", re.IGNORECASE)
# "This is no contradiction", "we seek a contradiction": none has been reached.
NO_CONTRADICTION = _any_of(
    r"no not pas kein nicht for seek\w* towards? by par por per zum",
    rf"\W+(?:\w+\W+){{0,2}}{CONTRADICTS.pattern}",
)
# "If λ = 0, ...", "to test H₀: ...": the sentence is about a special case.
HYPOTHETICAL = _any_of(
    r"if when whenever unless case taking putting setting letting example instance e\.g "
    r"iff ssi equality égalité gleichheit als indien wanneer om när hvis når jos jeśli gdy pokud "
    r"eğer если когда jika nếu なら とき 경우 (?:our|my|these)_data "
    r"h_?\{?[0₀] hypoth\w+ test\w* partic[ou]l\w+ would si quand lorsque cas prenant exemple "
    r"wenn falls fall beispiel cuando caso ejemplo se quando если 若 当 "
    r"(?:for|pour|für|para|per)"
    r"(?!_(?:all|any|every|each|tou[st]|chaque|jede|tod[oa]|cada|ogni|tutt|qualquer|cualquier))",
    _WHOLE,
)
# "Asymptotically, ...": an approximation need hold only in a limit.
IN_THE_LIMIT = re.compile(
    r"small|large|big|near|close|rare|order|limit|asympt|taylor|petit|grand|klein|gro[sß]|pequeñ|"
    r"[⇒→≪≫<>]|≈.*≈",
    re.IGNORECASE,
)
# Just after a formula: "for every real x", and no more.
FOR_ALL = re.compile(
    r"[^\w.]*for (?:all|any|every)"
    r"(?: (?:real|numbers?|random|variables?|and|\W?\w\W{0,2})){1,7} ?[.,;\n]"
)
# The same just before a formula, whose letters then stand for anything.
FOR_ANY = re.compile(
    r"for (?:all|any)(?: two)? (?:random variables|matrices|(?:real )?numbers)"
    r"(?:,? we have)?[^\w.]*$",
    re.IGNORECASE,
)
FOR_EVERY = (
    r"(?i:for (?:all|any|every)|pour tout|für (?:alle|jedes)|para todo|∀)(?: [^\W\d]{4,7})?\W*"
)
# "As a is positive, ...": a general rule is meant for such numbers only.
POSITIVE = re.compile(r"posit|n[eé]gativ|[>≥]|正|полож", re.IGNORECASE)
# Just before a formula, these words draw it from what is above, and set no condition.
IN_PARTICULAR = _any_of(
    r"(?:[ie]n|em)_partic[ou]l\w+", r"(?:\W+(?:we|have|get|see|that|on|a))*\W*$"
)
# Just before a formula that is said to make the goal's two sides equal.
EQUALITY = _any_of(
    r"equality_(?:holds_)?(?:exactly_|precisely_)?(?:when|iff?|if_and_only_if)", r"\W*$"
)
# "In general E(XY) ≠ E(X) E(Y)": the sides are only said to differ sometimes.
IN_GENERAL = _any_of(r"g[eé]n[eé]ral\w* allgemein\w* usually need_not not_always", _WHOLE)
# All the words between the formulas of "z = 0 gives p = 1/2".
GIVES = _any_of(r"^\W*(?:gives|yields|donne|ergibt|liefert|da|dà)", r"(?:\W*$|[^.]{0,20}≈)")
# "It is not true that", just before a formula.
DENIES = _any_of(r"(?:is_false|not_true|not_the_case)_that est_faux_que es_falso_que", r"[^\w.]*$")
# Anywhere in a sentence: what it says may be denied, or only asked for.
DOUBTS = _any_of(
    r"not never false wrong \w+n['’]t whether until want need must should pas faux nicht falsch no",
    _WHOLE,
)
# All of a sentence before a claim, if it sets no scene in which the claim is meant.
OUTRIGHT = re.compile(
    r"(?:\W*+\b(?:so|thus|hence|therefore|since|because|now|here|also|note|that|and|donc|"
    r"(?:the|la|l') ?\w+(?: value)? (?:of|de))\b){0,6}\W*",
    re.IGNORECASE,
)
LIKEWISE = re.compile(
    r"similar|likewise|same|an[aá]log|même|ebenso|genauso|igual|stesso", re.IGNORECASE
)
DIFFERENTIATES = re.compile(
    r"d[eé]riv|diff[eé]ren|partial|gradient|ableit|respect|w\.?r\.?t|rapport|nach|"
    rf"{LIKEWISE.pattern}|\bb(?:eta|hat)?_?\d|β",
    re.IGNORECASE,
)
# "... and so we get", just before a formula: it is a result, whatever came earlier.
OBTAINS = _any_of("gets? gives obtains? yields finds? obtient erhalten obtenemos", r"\W*$")
AM_GM = re.compile(r"\bAM\W{0,3}GM\b|(?i:arithmetic\W{1,3}(?:mean\W{1,3})?geometric|\bYoung\b)")
CHAIN_RULE = re.compile(r"chain|inner|outer|inside|chaîne|intérieur|kette|cadena", re.IGNORECASE)
HALF = re.compile(r"hal[fvb]|moitié|mitad|proportion|up to|constant factor", re.IGNORECASE)
# All the words between two formulas, if they say that each follows from the other.
IFF = re.compile(
    r"\W*?(?:⇔|⟺|<=+>|iff|if and only if|(?:which|this) is equivalent to)\W*$", re.IGNORECASE
)
# "By the given conditions", "the residuals sum to zero": the words point at facts.
POINTS_AT_FACTS = _any_of(
    r"facts? given condition assum hypoth propert identit equations normal orth?ogon perpendic "
    r"component intercept first.order residuals_(?:are|have|satisfy) "
    r"(?:sum|add)\w*_(?:up_)?to uncorrel zero_(?:mean|sum) (?:mean|average)_zero both "
    r"faits? donné équations propriét somme_nulle deux gegeben voraussetz bedingung gleichungen "
    r"beide senkrecht hecho dad[oa] hipót ecuaciones condici ambas suman"
)
# "By the result that we are proving": the goal is given as a reason.
BY_THE_GOAL = _any_of(
    r"(?:by|using|from)_(?:the|what)(?:_\w+){0,3}_"
    r"(?:we_are_(?:proving|trying_to_\w+)|to_be_(?:proved|shown)|we_want_to_(?:prove|show)) "
    r"(?:assum\w+|since|because)_(?:that_)?the_(?:result|claim|goal|theorem)_(?:holds|is_true)",
    _WHOLE,
)
# A reason is given, in a language whose other cues are known.
ARGUES = _any_of(
    "so hence thus therefore since because must donc puisque daher weil luego porque", _WHOLE
)
# All the words between a formula and its condition, as in "A1 > A0 exactly when F > 1".
PROVIDED = _any_of(
    r"^\W*(?:\w+\W+){0,3}(?:iff?|when(?:ever)?|provided|s?si|quand|lorsque|wenn|falls|se|cuando)",
    r"\W*$",
)
# All the words before and between the formulas of "if A, then B".
IF = _any_of("if si wenn falls se", r"\W*$")
THEN = _any_of(r"^\W*(?:then|alors|dann|entonces|allora|então)", r"\W*$")
# "The cross term vanishes": a reason is given for what a square has lost.
CROSS_TERM = re.compile(
    r"cross|mixed|middle|vanish|cancel|zero|zéro|nul|orth?ogon|normal|crois|double|gemischt|"
    r"verschwind|cruzad|cero|doppio|交叉|huygens|steiner|parallel.axis|pythag|verschiebung",
    re.IGNORECASE,
)
VANISHES = re.compile(rf"{CROSS_TERM.pattern}|\b0\b", re.IGNORECASE)
# "Both derivatives are zero there": the words use a fact that holds at the point.
IS_FLAT = re.compile(
    r"(?:derivative|partials|gradient|dérivée|ableitung|derivada|setting|equating)[^.]{0,40}"
    r"(?:zero|zéro|vanish|nul|cero|\b0\b)",
    re.IGNORECASE,
)
COVARIANCE = re.compile(r"[ck]ov|[ck]orr?[eé]l|cross|orth?ogon|协方差|ковар", re.IGNORECASE)
# The proof argues by rank, or by the eigenvalues or dimensions that a rank counts.
RANK = re.compile(
    r"\b(?:ran[kg][os]?|r[gk]|bas(?:is|e))\b|\bdim|eigen|valeurs? propre|es? propio|autoval",
    re.IGNORECASE,
)
# "H projects onto the column space of X".
SPANS = _any_of(
    r"column.?spaces? range image span\w* col(?=\W) im(?=\W) engendr\w+ espace_des_colonnes "
    r"spaltenraum bild\w* espacio_(?:de_)?columnas? imagen (?:linear_)?combinations?_of_the_col"
)
ONTO = re.compile(r"pro[jy]e[ck]|\bonto\b|\bsame\b|même|mismo|gleich|selbe", re.IGNORECASE)
# "X has full column rank".
FULL_RANK = re.compile(
    r"full.(?:column.|row.)?rank|independent|in(?:vert|vers)|non.?singular|plein|vollen|completo",
    re.IGNORECASE,
)
# "What is orthogonal to X goes to zero".
COMPLEMENT = re.compile(
    r"compl[eé]ment|\bker|null.?space|noyau|núcleo|orthogonal (?:to|zu)|perp|⊥", re.IGNORECASE
)
# "For symmetric matrices, ...": a general rule may have conditions.
CONDITIONAL = _any_of(
    r"if when si wenn falls se symm\w+ sym[ée]tr\w+ commuting commutant\w*", _WHOLE
)
# "which is equivalent to ...": the formula before follows from this one.
_ENOUGH = r"suffi[ct]|enough|genügt|reicht|basta|revient|amounts|reduces to|remains to|只需"
EQUIVALENT = re.compile(
    r"⇔|⟺|⇐|<=+>|quiva|\biff\b|\bssi\b|only if|seulement si|genau dann|s[oó]lo si|the same as"
    rf"|равносильно|等价|{_ENOUGH}",
    re.IGNORECASE,
)
# "It suffices to show ...": the goal is said to follow from what comes.
SUFFICES = re.compile(_ENOUGH, re.IGNORECASE)
# "... if i = j": which pairs of observations a formula is about.
SAME_INDEX = re.compile(r"\b[i-l]\s*==?\s*[i-l]\b")
CLAUSE_END = re.compile(r"\n|\.\s|\bwhich\b")
ALL_PAIRS = re.compile(r"\W*(?:for (?:all|any|every)|∀)\W*i\W+(?:and\W+)?j[^\w,!≠]*(?:\n|$)")
OTHER_INDEX = re.compile(r"\b[i-l]\s*(?:!=|≠)\s*[i-l]\b")
# Theory that the checker has only in part, and only for matrices that are known by name.
MATRIX_THEORY = _any_of(
    r"eigen\w+ (?:valeur|vecteur)s?_propres? autoval\w+ valores_propios spectr\w+ diagonali[sz]\w+ "
    r"rank rang rango singular_values? svd qr cholesky gram.schmidt orthonorm\w+ change_of_basis "
    r"changement_de_base basiswechsel cambio_de_base positive_(?:semi.?)?definite",
    _WHOLE,
)
# Other theory that a person may accept, and that no theorem's facts can hold.
OTHER_THEORY = _any_of(
    r"angle winkel ángulo cosin\w+ coseno "
    r"difference_quotients? differentials? différentielles? diferencial\w* vertex sommet "
    r"induction récurrence induktion inducción lagrange_multipliers? jensen\w* "
    r"sherman.morrison woodbury frisch.waugh cochran by_cases (?:case|cas|fall|caso)_1",
    _WHOLE,
)
# "I ran out of time": the writer says that the proof is not complete.
GIVES_UP = re.compile(
    rf"{STUCK.pattern}|stuck|out of time|to ?do\b|remains to|reste à|bleibt zu zeigen",
    re.IGNORECASE,
)
# "Substituting gives", just before a formula that has no relation of its own.
RESULTS_IN = _any_of(
    r"gives giving yields becomes leaves (?:simplifies|reduces)_to we_(?:get|obtain) donne devient "
    r"on_obtient ergibt obtenemos",
    r"[^\w.]*$",
)
REPLACES = _any_of(r"replac\w+ substitut\w+ rempla[cç]\w+ ersetz\w+ sustitu\w+", _WHOLE)
# Each "and" of one letter, with words that show its language.
AND = {
    "y": _any_of("luego tanto entonces tenemos como sustitu\\w+ obtenemos del las los", _WHOLE),
    "e": _any_of("quindi dunque allora abbiamo poiché portanto temos então", _WHOLE),
}
