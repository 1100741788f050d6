"""Valid proofs with one seeded change each. Some stay valid and most do not."""

import re

from tests.lib.proofs.corpus import THEOREMS, VALID
from tests.lib.proofs.oracle import TOKEN, Oracle, split

SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "2": "3", "1": "2", "'": "", "sqrt": "", "inv": ""}
SWAPS |= {"log": "exp", "exp": "log", "tr": "", "Var": "E", "sum_i": "sum_j", "rank": "tr"}
TURNED = {"=": ["<", ">=", "<="], "<=": [">=", "<", "="], ">=": ["<=", ">", "="]}


def readable_proofs(theorem, oracle):
    return [
        case.text
        for case in VALID
        if case.theorem == theorem
        and all(
            oracle.reads(m) for line in case.text.splitlines() for m in split(line)[1] if m.strip()
        )
        and not re.search(r"[,(]$|\^T", case.text, re.MULTILINE)
    ]


def mutate(text, names, facts, rng):
    lines = text.strip().splitlines()
    place = rng.randrange(len(lines))
    label, members, relations, cites = split(lines[place])
    side = rng.choice([n for n, member in enumerate(members) if member.strip()] or [0])
    tokens, name = TOKEN.findall(members[side]), rng.choice(names)
    kind = rng.choice(["token", "token", "token", "wrap", "wrap", "both", "cite", "drop", "turn"])
    if kind == "token" and tokens:
        at = rng.randrange(len(tokens))
        tokens[at] = name if tokens[at] in names else SWAPS.get(tokens[at], tokens[at])
        members[side] = " ".join(tokens)
    elif kind == "wrap" and tokens:
        at = rng.choice([n for n, token in enumerate(tokens) if token in names] or [0])
        shape = rng.choice(
            [
                "sqrt(@^2)",
                "abs(@)",
                "(-@)",
                "(sqrt(@)^2)",
                "(@*#/#)",
                "(@+#-#)",
                "exp(log(@))",
                "log(exp(@))",
            ]
        )
        if tokens[at] in names:
            tokens[at] = shape.replace("@", tokens[at]).replace("#", name)
        members[side] = " ".join(tokens)
    elif kind == "both":
        shape = rng.choice(["(@)^2", "(@)*#", "#*(@)", "(@)/#", "sqrt(@)", "abs(@)", "(@)*0"])
        members = [m.strip() and shape.replace("@", m).replace("#", name) for m in members]
    elif kind == "turn" and relations:
        at = rng.randrange(len(relations))
        relations[at] = rng.choice(TURNED.get(relations[at], ["="]))
    elif kind == "cite":
        cites = f" by {rng.choice(facts)}"
    body = " ".join(
        f"{member} {sign}" for member, sign in zip(members, [*relations, ""], strict=True)
    )
    lines[place] = "" if kind == "drop" else f"{label} {body.rstrip()}{cites}"
    return "\n".join(line for line in lines if line.strip())


def mutants(name, count, rng):
    oracle, spec = Oracle(name), THEOREMS[name].spec()
    proofs = readable_proofs(name, oracle)
    names = sorted({t for proof in proofs for t in TOKEN.findall(proof) if t in oracle.worlds[0]})
    facts = [*spec["facts"], *spec["laws"]]
    return [mutate(rng.choice(proofs), names, facts, rng) for _ in range(count)]


def abbreviated(text, rng):
    """The same proof with up to three bracketed parts abbreviated, each perhaps inside the next.

    Returns the `let` lines, and the text that follows them.
    """
    definitions = []
    for name in ("G", "w_i", "Ω"):
        if not (parts := re.findall(r"\([^(),=\n]+\)", text)):
            break
        part = rng.choice(parts)
        definitions.append(f"let {name} = {part[1:-1]}")
        # Only a function keeps its brackets: the abbreviation must bring its own.
        text = re.sub(rf"(?<=[A-Za-z])( *){re.escape(part)}", rf"\1[{name}]", text)
        text = text.replace(part, f" {name} ")
    return definitions, text
