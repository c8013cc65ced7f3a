"""Each guard is tried on the test's own files and sockets, with an unconfined run as the control."""

import contextlib
import socket
import subprocess
import sys

import psutil
import pytest
from grading.classroom import write

from mixlab.grading.limits import Limits
from mixlab.grading.sandbox import Sandbox
from mixlab.grading.transcript import Transcript


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    names = ["home/secret", "elsewhere/file", "lib/module.py", "lib/class/other.ipynb", "scratch/other job"]
    return write(tmp_path_factory.mktemp("sandbox"), dict.fromkeys(names, "1"))


@pytest.fixture(scope="module")
def boxes(root):
    """A confined sandbox and an unconfined one. The class lies in a folder that Python imports from."""
    with pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as stack:
        patch.setenv("HOME", str(root / "home"))
        patch.setenv("PYTHONPATH", str(root / "lib"))
        patch.setenv("COURSE_TOKEN", "made up")
        yield [
            stack.enter_context(
                contextlib.closing(
                    Sandbox(Limits(memory=300, confined=confined), [root / "lib/class"], root / "scratch")
                )
            )
            for confined in (True, False)
        ]


def errors(box, code):
    transcript = box.run({1: code}, {})
    assert transcript.ending == "finished"
    return [error for error, _ in transcript.errors.values()]


def only_confinement_stops(boxes, code):
    assert [errors(box, code) for box in boxes] == [["PermissionError"], []]


@pytest.mark.parametrize(
    "action",
    [
        "open('{}/home/secret').read()",
        "open('{}/lib/class/other.ipynb').read()",
        "open('{}/scratch/other job').read()",
        "os.listdir('{}/home')",
        "open('{}/elsewhere/new', 'w')",
        "open('{}/lib/module.py', 'a')",
        "os.truncate('{}/elsewhere/file', 0)",
        "os.chmod('{}/elsewhere/file', 0o600)",
        "os.utime('{}/elsewhere/file')",
        "os.remove('{}/elsewhere/file')",
    ],
)
def test_files(boxes, root, action):
    only_confinement_stops(boxes, "import os; " + action.format(root))


def test_tcp(boxes):
    with socket.create_server(("127.0.0.1", 0)) as server:
        only_confinement_stops(boxes, f"import socket; socket.socket().connect({server.getsockname()})")


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        (socket.SOCK_STREAM, "socket().sendto(b'1', MSG_FASTOPEN, {})"),
        (socket.SOCK_DGRAM, "socket(type=SOCK_DGRAM).sendto(b'1', {})"),
    ],
)
def test_networking_that_landlock_does_not_see(boxes, kind, code):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        only_confinement_stops(boxes, "from socket import *; " + code.format(server.getsockname()))


def test_signals_and_abstract_sockets(boxes, root):
    if pytest.importorskip("landlockpy").abi_version() < 6:
        pytest.skip("scopes need Linux 6.12")
    with subprocess.Popen(
        [sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
    ) as other:
        only_confinement_stops(boxes, f"import os; os.kill({other.pid}, 0)")
    with socket.create_server(f"\0{root}", family=socket.AF_UNIX) as server:
        only_confinement_stops(
            boxes, f"import socket; socket.socket(socket.AF_UNIX).connect({server.getsockname()!r})"
        )


def test_ordinary_work_is_allowed_and_leaves_nothing(boxes, root):
    code = """
import module, os, sqlite3, tempfile, scipy.optimize, matplotlib.pyplot as plt
assert os.listdir() == []
plt.plot([1, 2]); plt.title(r"$\\mu$"); plt.savefig("picture.png"); plt.show()
tempfile.mkdtemp()
open("mine.py", "w").write("x = 1")
import mine
"""
    before = set((root / "scratch").iterdir())
    assert errors(boxes[0], code) == errors(boxes[0], code) == []
    assert set((root / "scratch").iterdir()) == before


def test_the_environment_is_scrubbed_and_nothing_passes_between_jobs(boxes):
    code = "import os, math; print('COURSE_TOKEN' in os.environ, hasattr(math, 'left')); math.left = 1"
    assert [boxes[0].run({1: code}, {}).output for _ in range(2)] == ["False False\n"] * 2


def test_no_child_outlives_a_submission(boxes):
    code = """
import os, subprocess
print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, flush=True)
os._exit(0)
"""
    for box in boxes:
        assert not psutil.pid_exists(int(box.run({1: code}, {}).output))


def test_memory_from_both_sides(boxes):
    assert errors(boxes[0], "kept = b'x' * 250_000_000") == []
    assert errors(boxes[0], "kept = b'x' * 350_000_000") == ["MemoryError"]
    shared_out = "import os, time; os.fork(); kept = b'x' * 200_000_000; time.sleep(60)"
    assert boxes[0].run({1: shared_out}, {}).ending == "out-of-memory"


def test_output_and_files_from_both_sides(boxes):
    for size, kept in (999_999, 999_999), (1_000_001, 1_000_000):
        assert len(boxes[0].run({1: f"print(end='x' * {size})"}, {}).output) == kept
    assert errors(boxes[0], "open('big', 'wb').truncate(100_000_000)") == []
    assert errors(boxes[0], "open('big', 'wb').truncate(100_000_001)") == ["OSError"]


def test_nonsense_from_the_students_process_is_passed_over():
    outcome = b'{"exercise": "f", "index": 0, "outcome": {"values": %s, "shape": [2]}}'
    transcript = Transcript("exited")
    transcript.read([b"\xff", b"[" * 10**5, b"3", outcome % b"[1]", outcome % b'["a", {}]', b'{"cell": 2}'])
    assert transcript == Transcript("exited", cell=2)
