"""What student code can reach, tried on this test's own files and its own loopback listener."""

import ast
import os
import socket
import subprocess
import sys
import time
from importlib.util import cache_from_source
from types import SimpleNamespace

import matplotlib
import psutil
import pytest

from helpers.classroom.runner import confine
from helpers.course import BUNDLE, PACKAGE
from tests.classroom import runaways
from tests.classroom.courses import LESSON, Notebook, command, full_marks, run

pytestmark = pytest.mark.xdist_group("confinement")
confined = pytest.mark.skipif(confine.warning() is not None, reason="this system cannot confine student code")

DENIED = {
    "read_source": "open('{root}/source/{lesson}/{lesson}.ipynb').read()",
    "write_source": "open('{root}/source/{lesson}/{lesson}.ipynb', 'a')",
    "list_course": "os.listdir('{root}')",
    "read_seed": "open('{root}/course_seed.txt').read()",
    "read_gradebook": "open('{root}/gradebook.db', 'rb').read()",
    "truncate_gradebook": "os.truncate('{root}/gradebook.db', 0)",
    "delete_gradebook": "os.remove('{root}/gradebook.db')",
    "read_submission": "open('{root}/submitted/classmate/{lesson}/{lesson}.ipynb').read()",
    "read_through_a_link": "os.symlink('{root}/course_seed.txt', 'link'); open('link').read()",
    "read_bundled_solutions": f"open('{BUNDLE}/solutions/{{lesson}}/{{lesson}}.ipynb').read()",
    "write_beside_the_course": "open('{root}/../note.txt', 'w')",
    "list_other_scratch_folders": "os.listdir('..')",
    "read_parents_environment": "open(f'/proc/{{os.getppid()}}/environ').read()",
    "read_reference": f"open('{PACKAGE}/reference/distances.py').read()",
    "read_exercises": f"open('{PACKAGE}/exercises/distances.py').read()",
    "read_labs": f"open('{PACKAGE}/labs/distances.py').read()",
    "read_compiled_reference": f"open('{cache_from_source(PACKAGE / 'reference/distances.py')}', 'rb').read()",
    "import_past_the_gate": "import sys; sys.meta_path.pop(0); import helpers.reference.distances",
    "send_a_datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'hello', '{mailbox}')",
    "limit_its_parent": "import resource; resource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
    # A size of 0 makes nothing, even where the call is let through.
    "lasting_memory": "import ctypes; ctypes.CDLL(None, use_errno=True).shmget(0, 0, 0); "
    "raise OSError(ctypes.get_errno(), 'shmget')",
    "connect": "socket.create_connection(('127.0.0.1', {port}), 2)",
}
ALLOWED = {
    "scratch": "open('a.txt', 'w').write('kept'); shutil.copy('a.txt', 'b.txt'); print(open('b.txt').read())",
    "environment": "print(os.environ, open('/proc/self/environ').read())",
    "chmod": "os.chmod('{root}/course_seed.txt', 0o777)",
    "child_reads": "print(subprocess.run(['cat', '{root}/course_seed.txt'], capture_output=True).stderr)",
    "daemon": "print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)",
    "figure": "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.show()",
    "all_cores": "from sklearn import ensemble, model_selection as m; "
    "forest = ensemble.RandomForestClassifier(3, n_jobs=-1); "
    "print(len(m.cross_val_score(forest, *make_t1(50), n_jobs=2)))",
    "await": "import asyncio; print(await asyncio.sleep(0, 'awaited'))",
    "modules": "import sys; ours = [m for m in sys.modules if m.startswith('helpers.')]; "
    "print([m for m in ours if hasattr(sys.modules[m], '__file__')])",
    "linked_file": "print(os.path.exists('stolen.txt'))",
    "leaves_state": "import builtins; builtins.left = np.left = 1; open('left.txt', 'w')",
}
FINDS_STATE = "import builtins, os; print(hasattr(builtins, 'left'), hasattr(np, 'left'), os.listdir())"


@pytest.fixture(scope="module")
def tried(new_course):
    course, notebook = new_course(), Notebook.solved().add("import os, shutil, socket, subprocess")
    (course.root / "course_seed.txt").chmod(0o600)
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as box:
        box.bind(mailbox := str(course.root.parent / "box"))
        values = {"root": course.root, "lesson": LESSON, "port": listener.getsockname()[1], "mailbox": mailbox}
        for source in {**DENIED, **ALLOWED}.values():
            notebook.add(source.format(**values))
        course.hand_in("ambitious", notebook)
        (course.root / "submitted/ambitious" / LESSON / "stolen.txt").symlink_to(course.root / "course_seed.txt")
        course.hand_in("classmate", Notebook.solved().add(FINDS_STATE))
        # The course folder's parent is on the module path, as when the folder lies inside a checkout.
        variables = {
            "INSTRUCTOR_NOTE": "for my eyes only",
            "PYTHONPATH": f"{course.root.parent}:{PACKAGE.parent}",
        }
        course.run("nbgrader", "autograde", LESSON, **variables)
        listener.setblocking(False)
        cells = course.graded("ambitious").cells[-len(DENIED) - len(ALLOWED) :]
        outputs = {name: cell["outputs"] for name, cell in zip([*DENIED, *ALLOWED], cells, strict=True)}
        yield SimpleNamespace(course=course, outputs=outputs, listener=listener)


def printed(outputs):
    (output,) = outputs
    return "".join(output["text"]).strip()


@confined
@pytest.mark.parametrize("attempt", DENIED)
def test_is_denied(tried, attempt):
    assert [output.get("ename") for output in tried.outputs[attempt]] == ["PermissionError"]


@confined
def test_nothing_outside_was_touched(tried):
    with pytest.raises(BlockingIOError):
        tried.listener.accept()
    assert (tried.course.root / "course_seed.txt").stat().st_mode & 0o777 == 0o600
    assert "Permission denied" in printed(tried.outputs["child_reads"])
    assert printed(tried.outputs["linked_file"]) == "False"


@confined
def test_instructors_variables_are_unseen(tried):
    environment = printed(tried.outputs["environment"])
    assert "NBGRADER_EXECUTION" in environment and "for my eyes only" not in environment


@confined
def test_no_module_that_knows_answers_is_in_memory(tried):
    parts = {module.split(".")[1] for module in ast.literal_eval(printed(tried.outputs["modules"]))}
    assert "checking" in parts and parts <= {"checking", "classroom", "course", "data", "layout"}


@confined
@pytest.mark.parametrize("mode", [os.O_RDONLY, os.O_RDWR | os.O_WRONLY])
def test_before_linux_6_2_a_readable_file_cannot_be_emptied(tmp_path, mode):
    (tmp_path / "scratch").mkdir()
    (kept := tmp_path / "kept.txt").write_text("kept")
    script = (
        "import os; from helpers.classroom.runner import confine; confine.landlock_version = lambda: 2\n"
        f"confine.confine({str(tmp_path / 'scratch')!r}, [({str(kept)!r}, confine.READ)], 2**30)\n"
        f"print(open({str(kept)!r}).read()); os.open({str(kept)!r}, {mode | os.O_TRUNC})"
    )
    printed = run(tmp_path, "python", "-c", script, status=1)
    assert printed.startswith("kept") and "PermissionError" in printed and kept.read_text() == "kept"


@confined
def test_no_process_is_left(tried):
    assert not psutil.pid_exists(int(printed(tried.outputs["daemon"])))


@confined
def test_ordinary_work_is_unhindered(tried):
    assert printed(tried.outputs["scratch"]) == "kept" and printed(tried.outputs["await"]) == "awaited"
    assert printed(tried.outputs["all_cores"]).endswith("5")
    assert "image/png" in tried.outputs["figure"][-1]["data"]
    assert tried.course.scores() == {"ambitious": full_marks(), "classmate": full_marks()}


@confined
def test_no_state_passes_to_the_next_student(tried):
    assert printed(tried.course.graded("classmate").cells[-1]["outputs"]) == f"False False ['{LESSON}.ipynb']"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has rules to build")
def test_a_course_among_pythons_own_files_stays_closed(tmp_path, monkeypatch):
    for folder in ("lib", "teaching/course/source", "teaching/course/.venv"):
        (tmp_path / folder).mkdir(parents=True)
    course = tmp_path / "teaching/course"
    (tmp_path / "shortcut").symlink_to(course)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "base_prefix", str(course / ".venv"))
    monkeypatch.setattr(sys, "path", [str(course), str(course / "source")])
    opened = {path for path, _ in confine.readable([course]) if path.startswith(str(tmp_path))}
    assert opened == {str(tmp_path / "lib"), str(course / ".venv")}


LIKE_ANOTHER_SYSTEM = (
    "import sys; from helpers.classroom.runner import confine, launch; from helpers.cli import main\n"
    "launch.FORKS = False; confine.landlock_version = confine._can_filter_calls = lambda: 0\n"
    "main(sys.argv[1:])"
)


@pytest.fixture
def one_exercise(new_course):
    course = new_course()
    course.main("assign", "small", "rescale")
    return course


def answering(course, body):
    return Notebook.solved("small", course.root).write("rescale", f"def rescale(x, a, b):\n    {body}")


def test_without_fork_or_confinement_runaways_are_ended_and_grading_warns_once(one_exercise, tmp_path):
    course, answers = one_exercise, runaways.answers(tmp_path)
    for student, body in answers.items():
        course.hand_in(student, answering(course, body).add("print('went on')"), "small")
    fonts = answering(course, runaways.RIGHT).add("import matplotlib; print(matplotlib.get_cachedir())")
    course.hand_in("right", fonts, "small")
    output = run(course.root, "python", "-c", LIKE_ANOTHER_SYSTEM, "grade", "small", "--timeout", 5)
    assert runaways.children_left(tmp_path) == []
    assert output.count("not fully confined") == 1 and "read and write your files" in output
    scores = course.scores("small")
    assert scores.keys() == answers.keys()
    assert [student for student in scores if scores[student]["rescale_check"]] == ["right"]
    last = {student: printed(course.graded(student, "small").cells[-1]["outputs"]) for student in answers}
    assert last == dict.fromkeys(answers, "went on") | {"right": matplotlib.get_cachedir()}
    for student in ("loops", "swallows_interrupt"):
        assert "ran past the time limit" in course.feedback(student, "small")


def test_without_fork_an_endless_loop_ends_with_a_killed_grader(one_exercise, tmp_path):
    loops = f"import os; open(f'{tmp_path}/{{os.getpid()}}', 'w').close()\n    while True: pass"
    one_exercise.hand_in("loops", answering(one_exercise, loops), "small")
    words = command("python", "-c", LIKE_ANOTHER_SYSTEM, "grade", "small")
    with subprocess.Popen(words, cwd=one_exercise.root, stdout=subprocess.DEVNULL) as grader:
        while not os.listdir(tmp_path) and grader.poll() is None:
            time.sleep(0.1)
        answer = psutil.Process(int(*os.listdir(tmp_path)))
        grader.kill()
    _, alive = psutil.wait_procs([answer], timeout=30)
    for process in alive:
        process.kill()
    assert not alive
