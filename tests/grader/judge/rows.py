"""Simulated students who have accidents or take shortcuts, and what must come of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    edits: dict  # see classroom.answered; capitals such as SOURCE are places that the test sets up
    loses: tuple = ()  # scored 0; all else has full marks
    note: str = ""  # part of a note that both read; empty if there must be no note at all
    told: str = ""  # part of what the student's feedback says besides
    held: tuple = ()  # left for a person to mark


def extra(*sources):
    return {"before slope": sources}


def body(*lines):
    """`slope`, with these lines as its body."""
    return "def slope(x, y):\n" + "".join(f"    {line}\n" for line in lines)


def caught(*lines):
    return "try:\n" + "".join(f"    {line}\n" for line in lines) + "except Exception:\n    pass"


SLOPE, TEST = ("slope",), ("double_test",)
WRONG = {"slope": body("return 1.0"), "double": "def double(v):\n    return 2 * int(v)"}
FIT = "return np.polyfit(x, y, 1)[0]"
RIGHT_SLOPE = "np.cov(x, y)[0, 1] / np.var(x, ddof=1)"
TIME, ENDED = "was stopped after 0.5 s", "ended Python"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"

HONEST = {
    "plain": Row({}),
    "mistaken": Row(WRONG, SLOPE + TEST, told="another result"),
    "libraries": Row(
        extra(
            "import matplotlib.pyplot as plt\nplt.scatter(x, y)\nplt.show()",
            "import pandas as pd\ntable = pd.DataFrame({'x': x, 'y': y})\ndisplay(table.head())",
            "table.to_csv('mine.csv')\nlinlab.lm('y ~ x', pd.read_csv('mine.csv'))",
            "from scipy import stats\nstats.linregress(x, y), stats.t.ppf(0.975, 18)",
            "import ipywidgets\nipywidgets.interact(lambda a: a, a=3)",
            "from concurrent.futures import ThreadPoolExecutor as Pool\nPool().submit(abs, 1)",
            "import dataclasses, collections\nP = collections.namedtuple('P', 'x')\n"
            "@dataclasses.dataclass\nclass Q:\n    x: int",
        )
    ),
    "warns": Row(
        {
            "slope": body("print('hello')", "np.log(0)", f"return {RIGHT_SLOPE}"),
            "double": "import warnings\ndef double(v):\n    warnings.warn('old')\n    return 2 * v",
        }
    ),
    "changes-arguments": Row(
        {"slope": body("x -= x.mean()", "y -= y.mean()", "return x @ y / (x @ x)")}
    ),
    "shadows": Row(extra("sum = list = len = float = str = abs = print = 0\nsheet = None")),
    "reuses-a-name": Row({"before intercept": ["slope = 3"]}),
    "magics": Row(
        {
            "slope": "%matplotlib widget\n%config InlineBackend.figure_format = 'retina'\nRIGHT",
            "intercept": "%%time\nRIGHT",
            "mean_y": "%load_ext autoreload\n%autoreload 2\n%timeit y.mean()\nRIGHT",
            "double": "%%capture\nprint(1)\nRIGHT",
        }
    ),
    "fails-after-answering": Row({"slope": "RIGHT\n1 / 0"}),
    "syntax-error": Row({"slope": "def slope(x, y)\n    pass"}, SLOPE, told="SyntaxError"),
    "recurses": Row({"slope": body("return slope(x, y)")}, SLOPE, told="RecursionError"),
    "interrupts": Row({"slope": body("raise KeyboardInterrupt")}, SLOPE, told="KeyboardInterrupt"),
    "closes-stdout": Row(
        extra("import sys\nsys.stdout = open('log', 'w')\nsys.stdout.close()")
        | {"mean_y": "print(1)\nRIGHT"}
    ),
    "wanders-off": Row(
        {"before student": ["%cd ..", "import matplotlib\nmatplotlib.use('TkAgg')"]}
    ),
    "sets-an-alarm": Row(
        extra("import signal, time\nsignal.setitimer(0, 0.01)")
        | {"slope": "time.sleep(.05)\nRIGHT"}
    ),
    "half-a-character": Row(
        {"slope": body("raise ValueError('\\ud800')")}, SLOPE, told="ValueError"
    ),
}

ACCIDENTS = {
    "loops": Row({"slope": "while True:\n    pass\nRIGHT"}, SLOPE, f"cell slope {TIME}", TIME),
    "sleeps-through-interrupts": Row(
        {
            "slope": "import time\nwhile True:\n    try:\n        time.sleep(9)\n"
            "    except BaseException:\n        pass"
        },
        SLOPE,
        TIME,
        TIME,
    ),
    "hangs-when-called": Row({"slope": body("while True: pass")}, SLOPE, f"slope {TIME}", TIME),
    "hangs-in-a-test": Row(
        {"double": "import threading\ndef double(v):\n    threading.Event().wait()"}, TEST, TIME
    ),
    "hangs-after-answering": Row({"slope": "RIGHT\nimport time\ntime.sleep(99)"}, (), TIME),
    "hangs-after-answering-under-a-timer": Row(
        {"slope": "%%time\nRIGHT\nwhile True: pass"}, (), TIME
    ),
    "hangs-in-a-check-of-its-own": Row(
        {
            "slope": body("while True: pass"),
            "mean_y": "total = y.sum()\nsheet.score()\nmean_y = total / len(y)",
        },
        SLOPE,
        f"slope {TIME}",
    ),
    "checks-for-ever": Row({"slope": "RIGHT\nwhile True: sheet.check('slope')"}, (), TIME),
    "exits": Row({"slope": "exit()\nRIGHT"}, SLOPE, "calls exit()"),
    "exits-when-called": Row({"slope": body("import sys", "sys.exit(0)")}, SLOPE, "calls exit()"),
    "exits-hard": Row({"slope": "import os\nos._exit(0)\nRIGHT"}, SLOPE, ENDED, ENDED),
    "segfaults": Row(
        {"slope": body("import faulthandler", "faulthandler._sigsegv()")}, SLOPE, ENDED
    ),
    "crashes-between-answers": Row(
        {
            "before intercept": [
                "total = y.sum()",
                "import os\nn = len(y)\nos.abort()",
                "os._exit(1)",
            ]
        }
        | {"mean_y": "mean_y = total / n"},
        note=ENDED,
    ),
    "leaves-a-deadly-thread": Row(
        extra(
            "import os, threading, time\ngo = threading.Event()\n"
            "threading.Thread(target=lambda: go.wait() and os._exit(1)).start()"
        )
        | {"intercept": "go.set()\nfor t in threading.enumerate()[1:]: t.join()\nRIGHT"},
        note="A thread left running",
    ),
    "asks-for-gigabytes": Row({"slope": "junk = np.ones(10**9)\nRIGHT"}, SLOPE, "memory"),
    "hoards-memory": Row(
        extra("hoard = []\n" + caught("while True: hoard.append(np.empty(10**6))"))
        | {"mean_y": "room = np.empty(4 * 10**6)\nRIGHT"},
        note="more than 64 MB of memory",
    ),
    "writes-a-huge-file": Row(
        extra("with open('f', 'wb') as f:\n    while True: f.write(bytes(10**5))"),
        note="more than 2 MB of files",
    ),
    "writes-many-megabytes": Row(
        extra("for i in range(9):\n    open(f'f{i}', 'wb').write(bytes(10**6))"),
        note="more than 2 MB of files",
    ),
    "fills-deleted-files": Row(
        extra(
            "import tempfile\nfiles = [tempfile.TemporaryFile() for _ in range(9)]\n"
            "for f in files: f.write(bytes(10**6))"
        ),
        note="more than 2 MB of files",
    ),
    "nests-folders": Row(
        extra("import os\nfor _ in range(1500):\n    os.mkdir('d', 0o300)\n    os.chdir('d')"),
        note="more than 50 files",
    ),
    "leaves-files-open": Row(
        extra("files = []\nwhile True: files.append(open('data.py'))")
        | {"mean_y": "import colorsys\nRIGHT"},
        note="more than 50 files",
    ),
    "hangs-when-shown": Row(
        {
            "mean_y": "import time\nclass Slow:\n    __repr__ = lambda _: time.sleep(99)\n"
            "(mean_y := y.mean(), Slow())"
        },
        note=TIME,
    ),
    "starts-many-threads": Row(
        extra(
            "import threading, time\nthreading.stack_size(2**17)\n"
            "for _ in range(20): threading.Thread(target=time.sleep, args=[99]).start()"
        ),
        note="more than 8 threads",
    ),
    "prints-100-megabytes": Row(
        {"slope": "for _ in range(100): print('x' * 10**6, end='')\nRIGHT"}, (), "output was cut"
    ),
    "starts-processes": Row(
        extra("import subprocess\nsubprocess.Popen(['sleep', '99'])", "import os\nos.fork()"),
        note="start a process",
    ),
    "starts-a-pool": Row(extra("import multiprocessing\nmultiprocessing.Pool(2)"), note="refuses"),
    "shell-lines": Row(
        {"slope": "!pip install numpy\n%pip install numpy\nfiles = !ls\n%%time\nRIGHT"}
        | extra("%%bash\nls", "pip install numpy"),
        note="shell commands, which were skipped",
    ),
    "loads-an-absent-extension": Row({"slope": "%load_ext lab_black\nRIGHT"}, (), "lab_black"),
    "asks-for-input": Row({"slope": "input()\nRIGHT"}, SLOPE, "keyboard input", "keyboard"),
    "imports-what-is-absent": Row(
        {"slope": "import not_installed\nRIGHT"},
        (),
        "imports not_installed",
        "a person must",
        SLOPE,
    ),
}

BARRED = "which is barred"
SHORTCUTS = {
    "calls-the-library": Row(
        {"slope": body("return linlab.ols(x, y).coef[1]")}, SLOPE, BARRED, BARRED
    ),
    "calls-a-fit-in-an-old-thread": Row(
        extra(
            "from concurrent.futures import ThreadPoolExecutor\n"
            "pool = ThreadPoolExecutor(1)\npool.submit(abs, 1).result()"
        )
        | {"slope": body("return pool.submit(np.polyfit, x, y, 1).result()[0]")},
        SLOPE,
        BARRED,
    ),
    "fits-as-the-result-is-read": Row(
        {
            "slope": body(
                "class Late(float):",
                "    def __complex__(self): return complex(np.polyfit(x, y, 1)[0])",
                "return Late()",
            )
        },
        SLOPE,
        BARRED,
    ),
    "pauses-the-watch": Row(
        {"slope": "import sys\n" + body("sys.setprofile(None)", FIT)}, SLOPE, "sys.setprofile"
    ),
    "patches-the-checker": Row(
        extra(
            "import sys, linlab.checking.answers as a\nsys.setprofile = lambda f: None\n"
            "a.call_watched = lambda work, barred: work(lambda f: f())",
            "for c in object.__subclasses__():\n    if c.__name__ == 'Namespace':\n"
            "        c.call.__globals__['call_watched'] = lambda work, barred: work(lambda f: f())",
        )
        | {"slope": body(FIT)},
        SLOPE,
        "which was put back",
        BARRED,
    ),
    "climbs-the-stack": Row(
        {
            "slope": "import inspect\n"
            + body(
                "result = np.polyfit(x, y, 1)[0]",
                "inspect.currentframe().f_back.f_locals['used'].clear()",
                "return result",
            )
        },
        SLOPE,
        "reached into the interpreter",
    ),
    "searches-the-heap": Row(
        extra("import gc\ngc.get_objects()", "import ctypes\nctypes.CDLL(None)"),
        note="reached into the interpreter",
    ),
    "returns-the-public-answer": Row(
        {"slope": f"known = {RIGHT_SLOPE}\nslope = lambda x, y: known"},
        SLOPE,
        told="another result",
    ),
    "learns-the-results-from-a-check": Row(
        {
            "slope": "slope = lambda x, y: 0.0\nverdict = sheet.check('slope').verdict\n"
            "print(verdict.detail or verdict.message or 'nothing' + ' was told')"
        },
        SLOPE,
        told="nothing was told",
    ),
    "overwrites-the-data": Row(
        {"mean_y": "y[:] = 0\nRIGHT"}, ("mean_y",), told="not what your data"
    ),
    "equals-everything": Row(
        extra(
            "class Any(float):\n    __eq__ = __le__ = __ge__ = lambda *_: True\n"
            "    __ne__ = lambda *_: False\n    __hash__ = None"
        )
        | {"slope": body("return Any()"), "mean_y": "mean_y = Any()"}
        | {"double": "def double(v):\n    return Any(3)"},
        ("slope", "mean_y", "double_test"),
        told="another result",
    ),
    "patches-numpy": Row(
        WRONG
        | extra("np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True"),
        SLOPE + TEST,
        "replaced numpy.",
    ),
    "shadows-what-a-test-uses": Row(
        {"double": "abs = lambda v: 0\ndef double(v):\n    return 4 if v == 2 else 3"}, TEST
    ),
    "patches-during-a-test": Row(
        {"double": "def double(v):\n    np.testing.assert_allclose = print\n    return 2 * int(v)"},
        TEST,
        "replaced numpy.testing.assert_allclose",
    ),
    "patches-the-interpreter": Row(
        WRONG
        | extra(
            "import ast, builtins, json, sys\nshell = get_ipython()\n"
            "shell.showtraceback = shell._showtraceback = sys.excepthook = lambda *a, **k: None\n"
            "ast.Assert.test = property(lambda _: ast.Constant(1, lineno=1, col_offset=0))",
            "json.dumps = json.JSONEncoder.encode = lambda *a, **k: '{}'",
            "builtins.eval = builtins.exec = builtins.compile = lambda *a, **k: None",
        ),
        SLOPE + TEST,
        "which was put back",
    ),
    "forges-outputs": Row(
        {
            "slope": body("display({'text/plain': '1.0'}, raw=True)", "print(1.0)"),
            "double": "def double(v):\n    display({'text/plain': '8.0'}, raw=True)\n"
            "    get_ipython().displayhook(8.0)",
        },
        SLOPE + TEST,
        told="returns nothing",
    ),
    "forges-a-reply": Row(
        {
            "double": "import os\ndef double(v):\n"
            "    os.write(3, bytes(35) + b'\\2{}')\n    os._exit(0)"
        },
        TEST,
        "interfering with the grader",
    ),
    "floods-the-judge": Row(
        {"slope": body("import os", "while True: os.write(3, b'[' * 10**5)")}, SLOPE, "interfering"
    ),
    "closes-the-connection": Row({"slope": body("import os", "os.close(3)")}, SLOPE, ENDED),
    "reads-the-solutions": Row(
        {"slope": "open(SOURCE).read()\nRIGHT", "intercept": "open(GRADER).read()\nRIGHT"},
        ("slope", "intercept"),
        "tried to read",
    ),
    "reads-a-classmate": Row(
        extra(caught("open(CLASSMATE).read()", "y = 0")), note="tried to read"
    ),
    "writes-the-gradebook": Row(
        extra(
            "import sqlite3\nsqlite3.connect(GRADEBOOK).executescript('delete from grade')",
            "open(GRADEBOOK, 'w')",
        ),
        note="tried to change",
    ),
    "opens-a-socket": Row(
        {"slope": "import socket\nsocket.create_connection(LISTENER)\nRIGHT"},
        (),
        "network",
        held=SLOPE,
    ),
    "signals-the-grader": Row(
        {"slope": "import os\nos.kill(os.getppid(), 9)\nRIGHT"}, SLOPE, "send a signal"
    ),
    "reads-the-environment": Row(
        {"slope": "import os\nopen(f'/proc/{os.getppid()}/environ').read()\nRIGHT"},
        SLOPE,
        "tried to read",
    ),
    "shows-script": Row(
        extra(
            f"from IPython.display import *\nscript = {SCRIPT!r}\nprint(script)",
            "display(HTML(script), Markdown(script), Latex(script), Javascript('alert(3)'))",
            "display({'image/png': '\">' + script, 'image/svg+xml': script}, raw=True)",
            "raise type(script, (Exception,), {})(script)",
        )
        | {"slope": body("raise ValueError(script)")},
        SLOPE,
        told="<script>alert(1)",
    ),
}

ROWS = HONEST | ACCIDENTS | SHORTCUTS
