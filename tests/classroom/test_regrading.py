"""Running `grade` again: after a kill, a resubmission, or marks given by hand."""

import os
import subprocess
import time
from datetime import datetime, timedelta

import psutil
import pytest

from tests.classroom.courses import AUTOMATIC, LESSON, TOTAL, Notebook, command, full_marks

pytestmark = pytest.mark.xdist_group("regrading")

WRITTEN = "explain_distances"
RUN_MARK = "import os; print(os.urandom(8).hex())"


def mark(course, student, points, comment):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(WRITTEN, LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.find_comment(WRITTEN, LESSON, LESSON, student).manual_comment = comment
        gradebook.db.commit()


def marked(course, student):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(WRITTEN, LESSON, LESSON, student)
        comment = gradebook.find_comment(WRITTEN, LESSON, LESSON, student)
        return grade.manual_score, comment.manual_comment, grade.needs_manual_grade


def test_only_what_changed_is_regraded_and_hand_given_marks_stay(new_course):
    course, students = new_course(), ("same", "fixes_code", "rewrites", "breaks_file")

    def last_runs():
        return {s: course.graded(s).cells[-1]["outputs"][0]["text"] for s in course.scores()}

    for student in students:
        course.hand_in(student, Notebook.solved().add(RUN_MARK))
    course.hand_in("fixes_code", Notebook.solved().write("knn_flip", "pass").add(RUN_MARK))
    course.grade()
    assert course.scores()["fixes_code"]["knn_flip_check"] == 0
    first = last_runs()
    for student in students:
        mark(course, student, 0 if student == "breaks_file" else 2, f"Noted, {student}.")

    course.hand_in("fixes_code", Notebook.solved().add(RUN_MARK))
    course.hand_in("rewrites", Notebook.solved().write(WRITTEN, "Second thoughts.").add(RUN_MARK))
    course.hand_in("breaks_file", b"")
    printed = course.grade()
    second = last_runs()
    assert {student for student in second if second[student] == first[student]} == {"same"}
    assert course.scores() == dict.fromkeys(students[:3], full_marks())
    assert marked(course, "fixes_code") == (2, "Noted, fixes_code.", False)
    assert marked(course, "rewrites") == (2, "Noted, rewrites.", True)
    assert f"rewrites: {WRITTEN} may have changed" in printed and "marks are held" in printed
    assert "Noted, same." in course.feedback("same") and f"{AUTOMATIC + 2} of {TOTAL}" in course.feedback("same")
    assert "is empty" in course.feedback("breaks_file") and "Noted" not in course.feedback("breaks_file")

    course.hand_in("breaks_file", Notebook.solved().add(RUN_MARK))
    course.grade("--force")
    assert last_runs()["same"] != first["same"]
    assert marked(course, "same") == (2, "Noted, same.", False)
    assert marked(course, "breaks_file") == (0, "Noted, breaks_file.", True)


def test_a_killed_run_leaves_nothing_half_done_and_resumes(new_course, tmp_path):
    course = new_course()
    for student in ("a", "c"):
        course.hand_in(student, Notebook.solved())
    course.hand_in("b", Notebook.solved().add("import time; time.sleep(3600)", after="knn_flip_check"))
    words = command("scaling-course", "grade", LESSON, "--jobs", 1, "--timeout", 3600)
    grader = psutil.Popen(words, cwd=course.root, stdout=subprocess.DEVNULL, env=os.environ | {"TMPDIR": str(tmp_path)})
    try:
        # Until the first is done, and the second has a process beside the warm parent.
        while not (course.root / "feedback/a" / LESSON / f"{LESSON}.html").exists() or len(grader.children(True)) < 2:
            assert grader.poll() is None
            time.sleep(0.1)
        descendants = grader.children(recursive=True)
    finally:
        grader.kill()
        grader.wait()
    _, alive = psutil.wait_procs(descendants, timeout=10)
    assert descendants and all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert course.scores() == {"a": full_marks()} and not any(tmp_path.iterdir())

    assert "3 graded (1 unchanged" in course.grade("--timeout", 3)
    assert course.scores() == dict.fromkeys("abc", full_marks())
    # A longer limit regrades only those who ran into the shorter one.
    assert "3 graded (2 unchanged" in course.grade("--timeout", 4)


def test_late_penalty_follows_marks_and_extensions(new_course):
    course = new_course()
    course.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    for student, day in (("early", 1), ("late", 3), ("extended", 3)):
        stamp = f"2030-01-0{day} 12:00:00 UTC".encode()
        course.hand_in(student, {f"{LESSON}.ipynb": Notebook.solved(), "timestamp.txt": stamp})

    def penalties():
        with course.gradebook() as gradebook:
            return {r.student_id: r.late_submission_penalty for r in gradebook.assignment_submissions(LESSON)}

    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate=datetime(2030, 1, 2))
    course.grade()
    assert penalties() == {"early": 0, "late": AUTOMATIC, "extended": AUTOMATIC}
    mark(course, "late", 3, "Good, but late.")
    with course.gradebook() as gradebook:
        gradebook.find_submission(LESSON, "extended").extension = timedelta(days=2)
        gradebook.db.commit()
    course.grade()
    assert penalties() == {"early": 0, "late": AUTOMATIC + 3, "extended": 0}
    assert f"late penalty of {AUTOMATIC + 3}" in course.feedback("late")
