"""Time to check one proof, with its explanation and partial credit.

Run as `python -m benchmarks.proofs`. The proofs are the model-written ones of the test suite,
seeded mutants of them, and texts built to be costly, all with their citations removed. Each time is
the least CPU time of three runs. The theorem is compiled, but before each run the process forgets
all that it has worked out. The last row is as in grading a class: each text is checked once, after
the other proofs of its theorem.
"""

import random
import statistics
import subprocess
import sys
import time

from linlab.proofs import memory
from tests.lib.proofs.corpus import CASES, DRAWN, MODELS, THEOREMS, VALID, WRITTEN, uncited
from tests.lib.proofs.hostile import EXPLOSIVE, TIRESOME
from tests.lib.proofs.mutants import mutants

MEDIAN_TARGET_MS = 15
WORST_TARGET_MS = 300
MUTANTS_A_THEOREM = 20

_FIRST_CHECK = """
import sys, time, numpy
from linlab.proofs.syllabus import SLOPE_RHO
start = time.process_time()
SLOPE_RHO.check(sys.argv[1])
print(1000 * (time.process_time() - start))
"""


def milliseconds(name: str, text: str) -> float:
    theorem = (THEOREMS | DRAWN)[name]
    start = time.process_time()
    theorem.check(text).html()
    return 1000 * (time.process_time() - start)


def in_turn(proofs: list[tuple[str, str]]) -> list[float]:
    """The time of each proof, where the process remembers only those before it."""
    runs = []
    for _ in range(3):
        memory.forget()
        runs.append([milliseconds(name, text) for name, text in proofs])
    return [min(times) for times in zip(*runs, strict=True)]


def print_row(label: str, times: list[float]) -> None:
    times = sorted(times)
    median, high, worst = statistics.median(times), times[len(times) * 95 // 100], times[-1]
    met = "yes" if median <= MEDIAN_TARGET_MS and worst <= WORST_TARGET_MS else "no"
    print(f"| {label} | {len(times)} | {median:.1f} | {high:.1f} | {worst:.1f} | {met} |")


def main() -> None:
    rng = random.Random(0)
    groups = {
        "written for a person": [(case.theorem, case.text) for case in WRITTEN],
        "valid, in plain notation": [(case.theorem, case.text) for case in VALID],
        "wrong or unfinished": [(c.theorem, c.text) for c in CASES if c.expected != "proved"],
        "valid, cut short at each line": [
            (case.theorem, "\n".join(case.text.splitlines()[:end]))
            for case in VALID
            for end in range(1, len(case.text.splitlines()))
        ],
        "mutated": [(n, text) for n in THEOREMS for text in mutants(n, MUTANTS_A_THEOREM, rng)],
        "built to be costly": [*EXPLOSIVE.values(), *TIRESOME.values()],
    }
    print("| proofs | count | median, ms | 95th percentile, ms | worst, ms | target met |")
    print("|---|---:|---:|---:|---:|---|")
    for label, proofs in groups.items():
        print_row(label, [in_turn([(name, uncited(text))])[0] for name, text in proofs])
    texts = {name: set[str]() for name in THEOREMS | DRAWN}
    for case in WRITTEN:
        texts[case.theorem].add(uncited(case.text))
    classes = ([(name, text) for text in sorted(own)] for name, own in texts.items())
    print_row("written for a person, in turn", [ms for one in classes for ms in in_turn(one)])
    command = [sys.executable, "-c", _FIRST_CHECK, MODELS["slope_rho"]]
    cold = float(subprocess.check_output(command, text=True))
    print(f"\nTarget: a median of {MEDIAN_TARGET_MS} ms and {WORST_TARGET_MS} ms at worst.")
    print(f"The first check in a process also loads and compiles: {cold:.0f} ms.")


if __name__ == "__main__":
    main()
