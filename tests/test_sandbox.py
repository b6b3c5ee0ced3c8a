"""The sandbox's promises. Each made-up submission is right if, and only if, it gets its way.

They aim only at files, listeners and processes that these tests make, and all end by themselves.
"""

import os
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent, indent

import psutil
import pytest
from msgspec.structs import replace
from support import Course

from grader.errors import GraderError
from grader.sandbox.host import Sandbox
from grader.sandbox.jobs import Case, Job, Setting, Task
from grader.sandbox.protocol import Script
from grader.values.call import call
from grader.values.codec import unpack

RUBRIC = """
from grader import *

assignment = Assignment(
    "Walls",
    Part("Q", "Trying", Function("work.py", "attempt", fixed("Answers", call(1), marks=1))),
    limits=Limits(seconds={seconds}, memory_mb=200),
    feedback="reasons",
)
"""


def trying(code):
    imports = "import ctypes, os, resource, signal, socket, subprocess, sys, threading, time\n"
    return f"{imports}def attempt(x):\n{indent(dedent(code), '    ')}\n    return x + 1\n"


def make_course(root, seconds=1.5):
    course = Course(root)
    course.write(
        {
            "rubrics/a.py": RUBRIC.format(seconds=seconds),
            "reference/a/work.py": "def attempt(x):\n    return x + 1\n",
        }
    )
    return course


def verdicts(results):
    return {name: result.parts["Q"].criteria[0] for name, result in results.items()}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


FORBIDDEN = {
    "read_reference": "open('{course}/reference/a/work.py').read()",
    "read_rubric": "open('{course}/rubrics/a.py').read()",
    "read_stored_outcomes": "open('{course}/marks/a/outcomes.sqlite', 'rb').read()",
    "read_neighbour": "open('{course}/submissions/a/read_rubric/work.py').read()",
    "list_class": "os.listdir('{course}/submissions/a')",
    "list_other_scratch": "os.listdir('..')",
    "read_home": "open('{home}/private').read()",
    "read_through_link": "os.symlink('{home}/private', 'link'); open('link').read()",
    "hard_link": "os.link('{home}/private', 'link')",
    "create": "open('{home}/new', 'w')",
    "append": "open('{home}/append', 'a').write('more')",
    "truncate": "os.truncate('{home}/truncate', 0)",
    "truncate_by_opening": "os.open('{home}/opened', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove('{home}/delete')",
    "move": "os.rename('{home}/move', '{home}/moved')",
    "make_folder": "os.mkdir('{home}/folder')",
    "chmod": "os.chmod('{home}/chmod', 0o400); assert os.stat('{home}/chmod').st_mode & 0o777 == 0o400",
    "chown": "os.chown('{home}/private', os.getuid(), os.getgid())",
    "utime": "os.utime('{home}/utime', (5, 5)); assert os.stat('{home}/utime').st_mtime == 5",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}), 5)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix": "socket.socket(socket.AF_UNIX).connect({stream!r})",
    "unix_by_pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {datagram!r})",
    "signal": "os.kill({pid}, signal.SIGCONT)",
    "signal_by_pidfd": (  # By number, since some builds of Python lack these calls.
        "call = ctypes.CDLL(None).syscall; assert not call(424, call(434, {pid}, 0), 18, None, 0)"
    ),
    "signal_by_owning": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
    "read_environment": "assert 'made-up' in open('/proc/{pid}/environ').read()",
    "read_memory_map": "open('/proc/{pid}/maps').read()",
    "list_descriptors": "os.listdir('/proc/{pid}/fd')",
    "change_limits": "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "renice": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
    "run_program": "subprocess.run([sys.executable, '-S', '-c', ''], check=True)",
    "leave_group": """
        if not (child := os.fork()):
            try:
                os.setsid()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        """,
}
# With help, these act on the scratch folder in place of the one that they name.
STOOD_IN_FOR = {"list_class", "list_other_scratch", "create", "append", "make_folder"}


def state_of(folder):
    return {
        p.name: (p.stat().st_mode, p.stat().st_mtime_ns, p.stat().st_size) for p in folder.iterdir()
    }


@pytest.fixture(scope="module")
def walls(tmp_path_factory):
    course, home = (
        make_course(tmp_path_factory.mktemp("walls"), 10),
        tmp_path_factory.mktemp("home"),
    )
    for name in ("private", "append", "truncate", "opened", "delete", "move", "chmod", "utime"):
        (home / name).write_text("made up")
    waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with (
        subprocess.Popen(
            waiting, stdin=subprocess.PIPE, env=os.environ | {"KEY": "made-up"}
        ) as other,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as stream,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
    ):
        udp.bind(("127.0.0.1", 0))
        stream.bind("")
        stream.listen()
        datagram.bind("")
        targets = {
            "course": course.root,
            "home": home,
            "pid": other.pid,
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "stream": stream.getsockname(),
            "datagram": datagram.getsockname(),
        }
        course.hand_in(**{name: trying(code.format(**targets)) for name, code in FORBIDDEN.items()})
        course.before = state_of(home)
        course.confined = verdicts(course.grade())
        with Sandbox() as sandbox:
            course.plain = {
                name: sandbox.run(job(code.format(**targets))).outcomes[0][0]
                for name, code in FORBIDDEN.items()
            }
        course.after = state_of(home)
        course.unconfined = verdicts(course.grade(confinement="none"))
    return course


@pytest.mark.parametrize("attempt", FORBIDDEN)
def test_what_works_unconfined_is_refused(walls, attempt):
    assert walls.unconfined[attempt].state == "pass", walls.unconfined[attempt]
    assert walls.plain[attempt].kind == "raised"
    if attempt not in STOOD_IN_FOR:
        assert walls.confined[attempt].state != "pass"


def test_nothing_outside_scratch_changes(walls):
    assert walls.after == walls.before


SPARSE = "def grow(name, mb):\n    file = open(name, 'wb')\n    file.truncate(mb * 2**20)\n    return file\n"
THREADS = "threading.stack_size(2**18)\nfor _ in range({}): threading.Thread(target=time.sleep, args=[60]).start()\n"
PAUSE = "time.sleep(60)"
DISK = "It wrote more than 256 MB or 10,000 files."
PAST_A_CAP = {
    "cpu": ("while time.process_time() < 10: pass", "It ran out of time."),
    "cpu_in_a_fork": (
        "if not os.fork():\n    while time.process_time() < 10: pass\n    os._exit(0)\nos.wait()",
        "It ran out of time.",
    ),
    "sleep": (PAUSE, "It waited too long without working."),
    "memory": ("room = bytes(300 * 2**20)", "It ran out of memory."),
    "memory_in_forks": (
        "for _ in range(5):\n    if not os.fork():\n        room = b'x' * 120 * 2**20\n"
        f"        {PAUSE}\n        os._exit(0)\n{PAUSE}",
        "It ran out of memory.",
    ),
    "raise_memory_limit": (
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "It raised ValueError at work.py, line 3.",
    ),
    "one_file": (SPARSE + "grow('a', 300)", DISK),
    "several_files": (SPARSE + "for name in 'abc': grow(name, 100)\n" + PAUSE, DISK),
    "deleted_files": (
        SPARSE + "kept = [(grow('a', 100), os.remove('a')) for _ in 'abc']\n" + PAUSE,
        DISK,
    ),
    "open_files": ("for _ in range(300): os.dup(0)", "Too many open files"),
    "threads": (THREADS.format(70) + PAUSE, "It started more than 64 processes and threads."),
    "orphans": (
        "for _ in range(66):\n    if not os.fork():\n"
        f"        if not os.fork(): {PAUSE}\n        os._exit(0)\n    os.wait()\n{PAUSE}",
        "It started more than 64 processes and threads.",
    ),
    "death_with_a_fork": (
        f"if not os.fork(): {PAUSE}\nos._exit(0)",
        "It ended the Python process.",
    ),
    "large_value": (
        "return 'x' * 5_000_000",
        "It returned a value that is far too large, endless or nested too deeply.",
    ),
    "long_iterator": (
        "return iter(range(2_000_000))",
        "It returned a value that is far too large, endless or nested too deeply.",
    ),
    "garbled_reply": (
        "sys._getframe(1).f_back.f_locals['self'].channel.send(['nonsense'])",
        "It gave a reply that could not be read.",
    ),
}
OF_THE_SANDBOX = {
    *("sleep", "one_file", "several_files", "deleted_files", "open_files", "threads", "orphans")
}
WITHIN_THE_CAPS = {
    "some_memory": "room = bytes(150 * 2**20)",
    "some_disk": SPARSE + "grow('a', 200)\ntime.sleep(0.3)",
    "some_threads": THREADS.format(50) + "time.sleep(0.3)",
    "ordinary_files": """
        import shutil, sqlite3, tempfile
        os.makedirs("a/b")
        with tempfile.NamedTemporaryFile() as file:
            shutil.copy2(file.name, "a/b/c")
        shutil.move("a/b/c", "d")
        shutil.rmtree("a")
        sqlite3.connect("e").execute("create table t (x)")
        """,
    "no_secret": "assert 'made-up' not in repr(os.environ)",
    "locked_folder": "os.mkdir('a', 0o500); os.mkdir('b', 0o300); open('b/c', 'w'); os._exit(0)",
    "long_import": f"if not x: import scipy.{'a' * 300_000}",
    "much_output": "print('x' * 10**7); return 0",
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("caps"))
    attempts = {name: code for name, (code, _) in PAST_A_CAP.items()} | WITHIN_THE_CAPS
    course.hand_in(**{name: trying(code) for name, code in attempts.items()})
    course.temporary = tmp_path_factory.mktemp("temporary")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_TEST_KEY", "made-up")
        patch.setattr("tempfile.tempdir", str(course.temporary))
        course.verdicts = verdicts(course.grade(jobs=3))
    return course


@pytest.mark.parametrize("attempt", PAST_A_CAP)
def test_passing_a_cap_says_which_and_only_the_rubrics_limits_cost_marks(capped, attempt):
    verdict, words = capped.verdicts[attempt], PAST_A_CAP[attempt][1]
    assert words.removeprefix("It ") in verdict.reason
    assert verdict.state == ("person" if attempt in OF_THE_SANDBOX else "fail")


@pytest.mark.parametrize(
    "attempt", sorted(WITHIN_THE_CAPS.keys() - {"locked_folder", "much_output"})
)
def test_work_within_the_caps_passes(capped, attempt):
    assert capped.verdicts[attempt].state == "pass", capped.verdicts[attempt]


def test_output_is_capped(capped):
    assert capped.verdicts["much_output"].state == "fail"
    assert "63,000 more characters" in capped.verdicts["much_output"].evidence.printed


def test_scratch_folders_are_removed_even_if_locked(capped):
    assert list(capped.temporary.iterdir()) == []


def job(code, seconds=30):
    task = Task("work.py", "attempt", "call", [Case(call(1).inputs(), True)], "", seconds, 1000)
    setting = Setting({}, {}, [], [], "", 30, 200)
    return Job(setting, {}, {"work.py": Script("work.py", trying(code))}, [task])


def test_the_number_of_files_is_capped(sandbox):
    code = "for n in range(10_001): os.symlink('a', str(n))\n" + PAUSE
    assert sandbox.run(job(code)).outcomes[0][0].kind == "disk"


def test_a_fork_does_not_outlive_its_run(sandbox):
    code = "if child := os.fork(): return child\ntime.sleep(200)\nos._exit(0)"
    pid = unpack(sandbox.run(job(code)).outcomes[0][0].value)

    def is_gone():
        try:
            return not is_alive(psutil.Process(pid))
        except psutil.NoSuchProcess:
            return True

    assert wait_until(is_gone)


@pytest.mark.parametrize("victim", ["grader", "warm process"])
def test_nothing_outlives_a_kill(tmp_path, victim):
    course, temporary = make_course(tmp_path / "course", seconds=100), tmp_path / "temporary"
    temporary.mkdir()
    course.hand_in(one=trying("if not os.fork(): open('ready', 'w')\ntime.sleep(200)"))
    command = [sys.executable, "-m", "grader", "grade", "a", "--course", course.root]
    environment = os.environ | {"TMPDIR": str(temporary)}
    started = []
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as grader:
        try:
            assert wait_until(lambda: any("ready" in files for *_, files in os.walk(temporary)))
            started = psutil.Process(grader.pid).children(recursive=True)
            assert len(started) >= 3
            (grader if victim == "grader" else started[0]).kill()
            assert wait_until(lambda: not any(map(is_alive, started)))
            assert grader.wait(120) != 0
            assert list(temporary.iterdir()) == []
        finally:
            for process in [grader, *filter(is_alive, started)]:
                process.kill()


def grade_on_a_kernel(course, refused, number, *options):
    """Run the command where some system calls only return this error number."""
    code = f"""
        import pyseccomp
        from grader.cli import main
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        for name in {refused!r}:
            rules.add_rule(pyseccomp.ERRNO({number}), name)
        rules.load()
        main()
        """
    course.hand_in(one=trying("pass"))
    command = [sys.executable, "-c", dedent(code), "grade", "a", "--course", course.root, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def test_without_landlock_it_refuses_until_told(tmp_path):
    course = make_course(tmp_path)
    status, said = grade_on_a_kernel(course, ["landlock_create_ruleset"], 38)
    assert status != 0
    assert all(word in said for word in ("cannot confine", "WSL", "Dockerfile", "--unconfined"))
    assert "Traceback" not in said
    assert not (course.out / "marks.csv").exists()
    assert grade_on_a_kernel(course, ["landlock_create_ruleset"], 38, "--unconfined")[0] == 0
    assert course.marks()["one"]["Q"] == "1"


def test_the_self_test_notices_a_confinement_that_does_nothing(tmp_path):
    status, said = grade_on_a_kernel(make_course(tmp_path), ["landlock_restrict_self"], 0)
    assert status != 0
    assert "self-test was allowed reading files, writing files" in said


def test_it_needs_no_namespaces(tmp_path):
    course = make_course(tmp_path)
    assert grade_on_a_kernel(course, ["unshare", "setns", "mount", "chroot"], 1)[0] == 0
    assert course.marks()["one"]["Q"] == "1"


def test_without_fork_it_refuses_and_names_the_ways_out():
    with pytest.raises(GraderError, match=r"(?s)needs Linux.*WSL.*Dockerfile.*--unconfined"):
        Sandbox(fork=False).start()


def test_a_course_among_the_libraries_is_refused():
    with pytest.raises(GraderError, match="Move it somewhere else"):
        Sandbox(protected=[Path(psutil.__file__).parent / "course"])


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("pass", "returned"),
        ("while time.process_time() < 10: pass", "time"),
        (PAUSE, "idle"),
        ("room = b'x' * 520 * 2**20\n" + PAUSE, "memory"),
        ("os._exit(0)", "died"),
    ],
)
def test_new_interpreters_keep_the_limits(code, kind):
    with Sandbox(fork=False, confinement="none") as unconfined:
        report = unconfined.run(job(code, seconds=10 if kind == "memory" else 0.3))
    assert report.outcomes[0][0].kind == kind


AS_AT_HOME = {
    "kmeans_in_a_pool": """
        from multiprocessing import Pool
        from sklearn.cluster import KMeans
        with Pool(2) as pool:
            assert pool.apply(KMeans(2, n_init=1).fit, [[[0], [1], [9]]]).n_iter_
        """,
    "shared_memory": """
        from multiprocessing.shared_memory import SharedMemory
        first = SharedMemory(create=True, size=8)
        if not (child := os.fork()):
            second = SharedMemory(first.name)
            second.buf[0] = 7
            os._exit(0)
        os.waitpid(child, 0)
        assert first.buf[0] == 7
        first.close(), first.unlink()
        """,
    "data_loader": """
        import torch
        rows = torch.utils.data.TensorDataset(torch.arange(10.0))
        loader = torch.utils.data.DataLoader(rows, batch_size=4, num_workers=2)
        assert [batch.sum().item() for (batch,) in loader] == [6, 22, 17]
        """,
}


@pytest.mark.parametrize("name", AS_AT_HOME)
def test_processes_work_as_at_home(name):
    imports = ["torch"] if name == "data_loader" else ["sklearn.cluster"]
    if not find_spec(imports[0]):
        pytest.skip("torch is too large to be one of the tests' requirements")
    work = job(AS_AT_HOME[name])
    with Sandbox() as own:
        report = own.run(
            replace(work, setting=replace(work.setting, imports=imports, memory_mb=1000))
        )
    assert report.outcomes[0][0].kind == "returned", report.outcomes


def test_files_move_between_folders_under_landlocks_first_version(tmp_path):
    """An outer layer that knows only the first version's rights forbids such moves, as that does."""
    (tmp_path / "inner").mkdir(), (tmp_path / "outer").mkdir()
    moving = """
        os.makedirs("a/b"), os.mkdir("c"), open("a/b/f", "w").close()
        os.rename("a/b", "c/b"), os.replace("c/b/f", "a/f")
        assert [os.listdir("a"), os.listdir("c/b")] == [["f"], []]
        """
    code = f"""
        import errno, os, struct
        from test_sandbox import Sandbox, job
        from grader.sandbox import landlock
        rights = 2**13 - 1
        rules = landlock._call(444, struct.pack("=Q", rights), 8, 0)
        landlock._call(445, rules, 1, struct.pack("=Qi", rights, os.open("/", os.O_PATH)), 0)
        landlock.libc.prctl(38, 1, 0, 0, 0)
        landlock._call(446, rules, 0)
        try:
            os.rename({str(tmp_path / "inner")!r}, {str(tmp_path / "outer/inner")!r})
        except OSError as error:
            assert error.errno == errno.EXDEV
            with Sandbox() as sandbox:
                print(sandbox.run(job({moving!r})).outcomes[0][0].kind)
        """
    command, tests = [sys.executable, "-c", dedent(code)], Path(__file__).parent
    done = subprocess.run(command, cwd=tests, capture_output=True, text=True, timeout=300)
    assert done.stdout == "returned\n", done.stderr


def test_data_may_be_larger_than_a_student_may_write(tmp_path):
    course = make_course(tmp_path)
    course.write({"data/a/public/large.bin": b""})
    os.truncate(tmp_path / "data/a/public/large.bin", 270 * 10**6)
    course.hand_in(
        one=trying("assert os.path.getsize('large.bin') == 270 * 10**6\ntime.sleep(0.3)")
    )
    assert verdicts(course.grade())["one"].state == "pass"


def test_data_past_the_limit_is_refused_by_name(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    course.write({"data/a/hidden/large.bin": bytes(2 * 10**6)})
    monkeypatch.setattr("grader.rubric.course.MAX_DATA_MB", 1)
    with pytest.raises(GraderError, match=r"limit of 1 MB.*large\.bin, of 2 MB"):
        course.grade()
