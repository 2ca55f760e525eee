"""What student code can reach, tried on this test's own files and its own loopback listener."""

import socket
import sys
from types import SimpleNamespace

import psutil
import pytest

from helpers.classroom.runner import confine
from helpers.course import BUNDLE, PACKAGE
from tests.classroom.courses import LESSON, Notebook, code, full_marks, run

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
    "linked_file": "print(os.path.exists('stolen.txt'))",
    "leaves_state": "import builtins; builtins.left = np.left = 1; open('left.txt', 'w')",
}
FINDS_STATE = "import builtins, os; print(hasattr(builtins, 'left'), hasattr(np, 'left'), os.listdir())"


@pytest.fixture(scope="module", params=["grade", "nbgrader autograde"])
def tried(request, new_course):
    course, notebook = new_course(), Notebook.solved().add("import os, shutil, socket, subprocess")
    (course.root / "course_seed.txt").chmod(0o600)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        values = {"root": course.root, "lesson": LESSON, "port": listener.getsockname()[1]}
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
        if request.param == "grade":
            course.grade("--jobs", 1, **variables)
        else:
            (course.root / "submitted/ambitious" / LESSON / "stolen.txt").unlink()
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
def test_no_process_is_left(tried):
    assert not psutil.pid_exists(int(printed(tried.outputs["daemon"])))


@confined
def test_ordinary_work_is_unhindered(tried):
    assert printed(tried.outputs["scratch"]) == "kept"
    assert printed(tried.outputs["all_cores"]).endswith("5")
    assert "image/png" in tried.outputs["figure"][-1]["data"]
    assert tried.course.scores() == {"ambitious": full_marks(), "classmate": full_marks()}


@confined
def test_no_state_passes_to_the_next_student(tried):
    assert printed(tried.course.graded("classmate").cells[-1]["outputs"]) == "False False []"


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


def test_without_fork_or_confinement_grading_works_and_warns_once(new_course):
    course = new_course()
    course.hand_in("right", Notebook.solved())
    course.hand_in("crashes", Notebook.solved().add(code("import os; os._exit(1)"), after="setup"))
    like_another_system = (
        "from helpers.classroom.runner import confine, session; from helpers.cli import main\n"
        "session.FORKS = False; confine.landlock_version = confine._can_filter_calls = lambda: 0\n"
        f"main(['grade', '{LESSON}'])"
    )
    output = run(course.root, "python", "-c", like_another_system)
    assert output.count("not fully confined") == 1 and "read and write your files" in output
    assert course.scores() == {"right": full_marks(), "crashes": full_marks()}
