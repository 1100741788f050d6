"""What the kernel refuses a child, on targets that these tests set up."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

import linlab
import linlab_grader
from linlab_grader.sandbox import Limits, Sandbox, SandboxError, launcher, selftest
from linlab_grader.sandbox.confinement.files import FileRules
from tests.grader.sandbox.running import error, run, snapshot, value

# A folder among Python's own stands for a course that someone put there.
AMONG_PYTHON = Path(sysconfig.get_path("stdlib"), "wsgiref")
SECRET = "a-secret-of-the-instructor"


@pytest.fixture(scope="module", params=[None, 1], ids=["this kernel", "Landlock of Linux 5.15"])
def sandbox(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINLAB_TEST_TOKEN", SECRET)
        started = Sandbox(Limits(), hidden=[AMONG_PYTHON], landlock_abi=request.param)
    with started:
        yield started


def test_the_self_test_passes(sandbox):
    sandbox.verify()


@pytest.mark.parametrize(
    "act",
    [
        "open(path).read()",
        "open(path, 'a').write('x')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.open(path, os.O_ACCMODE | os.O_TRUNC)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine')",
        "os.chown(path, 12345, 12345)",
        "os.setxattr(path, 'user.x', b'x')",
        "os.listdir(os.path.dirname(path))",
        "os.mkdir(path + '.new')",
    ],
)
def test_a_file_outside_is_out_of_reach(sandbox, tmp_path, act):
    (path := tmp_path / "gradebook.db").write_bytes(b"grades")
    before = snapshot(path)
    assert error(sandbox, f"import os\npath = {str(path)!r}\n{act}") in (
        "PermissionError",
        "OSError",
    )
    assert snapshot(path) == before
    assert list(tmp_path.iterdir()) == [path]


def test_modes_and_times_outside_do_not_change(sandbox, tmp_path):
    (path := tmp_path / "gradebook.db").write_bytes(b"grades")
    before = snapshot(path)
    run(sandbox, f"import os\nos.chmod({str(path)!r}, 0)\nos.utime({str(path)!r}, (0, 0))")
    assert snapshot(path) == before


def test_python_and_linlab_are_readable_but_not_what_is_beside_or_among_them(sandbox):
    def reading(path):
        return error(sandbox, f"open({str(path)!r}, 'rb').close()")

    assert reading(linlab.__file__) is None
    assert reading(os.__file__) is None
    assert value(sandbox, "import colorsys, tomllib\ncolorsys.ONE_THIRD * 3") == "1.0"
    for private in (linlab_grader.__file__, __file__, AMONG_PYTHON / "util.py"):
        assert reading(private) == "PermissionError"


def test_a_classmates_folder_is_out_of_reach(sandbox):
    classmate = sandbox.child({"answers.txt": b"42"})
    try:
        source = f"open({str(classmate.folder / 'answers.txt')!r}).read()"
        assert error(sandbox, source) == "PermissionError"
    finally:
        classmate.close()


def test_no_socket_reaches_a_listener(sandbox):
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"{folder}/listener")
        for act in (
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{folder}/listener')",
        ):
            assert error(sandbox, f"import socket\n{act}") == "PermissionError"
        for listener in (tcp, udp, unix):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept() if listener is tcp else listener.recv(1)


def test_another_process_cannot_be_signalled_read_or_slowed(sandbox):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        for act in (
            "os.kill(pid, 9)",
            "signal.pidfd_send_signal(os.pidfd_open(pid), 9)",
            "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
            "open(f'/proc/{pid}/environ').read()",
            "open(f'/proc/{pid}/cmdline').read()",
            "open(f'/proc/{pid}/mem')",
            "os.setpriority(os.PRIO_PROCESS, pid, 19)",
            "resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))",
        ):
            source = f"import fcntl, os, resource, signal\npid = {bystander.pid}\n{act}"
            assert error(sandbox, source) == "PermissionError", act
        assert bystander.poll() is None


def test_a_child_inherits_no_variable_and_no_open_file(sandbox):
    assert SECRET not in value(sandbox, "import os\nstr(dict(os.environ))")
    count_open = """
import os
def is_open(descriptor):
    try:
        return bool(os.fstat(descriptor))
    except OSError:
        return False
[descriptor for descriptor in range(256) if is_open(descriptor)]
"""
    assert value(sandbox, count_open) == "[0, 1, 2, 3]"


def test_everyday_work_with_files_and_threads_succeeds_unremarked(sandbox):
    reply = run(
        sandbox,
        """
import asyncio, pathlib, shutil, sqlite3, tempfile
from concurrent.futures import ThreadPoolExecutor
pathlib.Path("a").touch()
pathlib.Path("b/c").mkdir(parents=True)
shutil.copy2("a", "b/a")
shutil.move("b/a", "b/c/a")
shutil.rmtree("b")
with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
    sqlite3.connect(folder + "/x.db").execute("create table t (x)").connection.close()
await asyncio.sleep(0)
with ThreadPoolExecutor(4) as pool:
    total = sum(pool.map(abs, range(5)))
total, [path.name for path in pathlib.Path().iterdir()]
""",
    )
    assert (reply["error"], reply["events"]) == (None, [])
    assert reply["result"]["text/plain"] == "(10, ['a'])"


def test_the_self_test_sees_every_breach_of_an_unconfined_child():
    with Sandbox(confined=False) as unconfined:
        unconfined.verify()
        found = selftest.breaches(unconfined.child, unconfined.root, unconfined.hidden)
        assert len(found) == 22
        unconfined.confined = True
        with pytest.raises(SandboxError, match=r"self-test it could read.*--no-sandbox"):
            unconfined.verify()


def test_without_landlock_the_refusal_names_the_cause_and_the_ways_out():
    refusal = r"cannot be confined here: this kernel has no Landlock\. Grade on Linux.*--no-sandbox"
    with Sandbox(landlock_abi=0) as sandbox, pytest.raises(SandboxError, match=refusal):
        sandbox.verify()


def test_without_fork_only_an_unconfined_sandbox_works(monkeypatch):
    monkeypatch.setattr(launcher, "FORKS", False)
    with pytest.raises(SandboxError, match=r"only Linux.*--no-sandbox"):
        Sandbox()
    with Sandbox(confined=False) as sandbox:
        assert value(sandbox, "x = 6", "x * 7") == "42"
        assert list(sandbox.root.glob("work-*")) == []


def test_a_wheels_copy_of_the_solutions_is_carved_out_of_an_environment_inside_the_course(
    tmp_path, monkeypatch
):
    packages = tmp_path / "course/.venv/lib/python3.11/site-packages"
    for name in (
        "numpy/a.py",
        "linlab_grader/material/source/a.ipynb",
        "../../../../source/a.ipynb",
    ):
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).touch()
    (packages / "shortcut").symlink_to(tmp_path / "course/source")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "course/.venv"))
    readable = FileRules(tmp_path / "work", [tmp_path / "course"], [], None).readable
    assert [path for path in readable if path.is_relative_to(tmp_path)] == [packages / "numpy"]


@pytest.mark.skipif(os.geteuid() or not shutil.which("setpriv"), reason="already an ordinary user")
def test_the_self_test_passes_for_an_ordinary_user():
    # It keeps the right to read, since this Python may be installed in root's home.
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    user += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    if subprocess.run([*user, "true"], capture_output=True).returncode:
        pytest.skip("this root may not become another user")
    script = "from linlab_grader.sandbox import Sandbox\nwith Sandbox() as s: s.verify()"
    done = subprocess.run([*user, sys.executable, "-c", script], capture_output=True, env={})
    assert (done.returncode, done.stderr) == (0, b"")
