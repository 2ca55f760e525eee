"""Time `scaling-course grade` against stock `nbgrader autograde` on one class, start-up included.

The headline is a class with no two answers alike and a third of them wrong. The fair baseline is one stock process on
each core, on notebooks without their demonstrations. The other is what an instructor would type: one stock process, on
the notebooks as handed in. A homework, with a variant for each student, is timed against the lesson, and the worst
case for the diagnosis against the homework. It exits with 1 if a target is missed.
"""

import argparse
import os
import resource
import shutil
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil
from joblib import cpu_count

from helpers.classroom.runner.launch import ONE_THREAD
from helpers.classroom.sample import as_file
from helpers.classroom.submissions.cells import is_demo
from tests.benchmarks.classes import distinct, generated, unexplained
from tests.classroom.courses import LESSON, Course, command

SPEED_UP, GROWTH, HOMEWORK_COST, WORST_COST = 20, 1.3, 2, 4
WORST_CLASS = 20
PARTS = ("headline", "as-typed", "homework", "worst", "large")
REPEATS = 5
# Five problems and two written questions, the size of a homework in the plan two_weeks.
HOMEWORK = "hw1"
ITEMS = "my_scaler my_chain my_tail my_flip my_units explain_shape explain_distances"
STOCK_CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "scaling"\n'
OURS, FAIR, AS_TYPED = "scaling-course grade", "stock, each core, no demos", "stock, one core, with demos"


@dataclass
class Measurement:
    seconds_each: float
    cpu_seconds: float
    megabytes: float
    scores: dict


def memory_of(processes):
    """The proportional set size of some process trees, which counts shared pages once."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    total += member.memory_full_info().pss
    return total / 2**20


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def make_class(template, scratch, lesson, notebooks, way):
    """Each of the fair baseline's processes has a course folder of its own, so none waits for the gradebook."""
    count = min(cpu_count(), len(notebooks)) if way == FAIR else 1
    courses = [Course(shutil.copytree(template, Path(scratch, str(number)))) for number in range(count)]
    for number, (student, cells) in enumerate(notebooks.items()):
        cells = [cell for cell in cells if way != FAIR or not is_demo(cell)]
        courses[number % count].hand_in(student, as_file(lesson, cells, Path(template)), lesson)
    for course in courses if way != OURS else ():
        (course.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    return courses


def measure(template, lesson, kind, students, way, *, quiet=False):
    notebooks = kind(lesson, Path(template), [f"sample_{number:04}" for number in range(students)])
    with TemporaryDirectory() as scratch, TemporaryFile() as log:
        courses = make_class(template, scratch, lesson, notebooks, way)
        words = command("scaling-course", "grade", lesson) if way == OURS else command("nbgrader", "autograde", lesson)
        # Processes that share the cores are slowed by each other's thread pools.
        environment = os.environ | (ONE_THREAD if way == FAIR else {})
        samples, finished = [0], threading.Event()

        def sample_memory():
            while not finished.wait(1):
                samples.append(memory_of(processes))

        began, cpu_before = time.perf_counter(), cpu_seconds()
        processes = [psutil.Popen(words, cwd=c.root, env=environment, stdout=log, stderr=log) for c in courses]
        threading.Thread(target=sample_memory, daemon=True).start()
        statuses = [process.wait() for process in processes]
        seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu_before
        finished.set()
        scores = {student: found for course in courses for student, found in course.scores(lesson).items()}
        if any(statuses) or len(scores) != students:
            log.seek(0)
            sys.exit(log.read().decode())
    if not quiet:
        row = f"{way:28}{lesson:14}{kind.__name__:12}{students:>9}"
        print(f"{row}{seconds:>9.1f}{cpu:>9.1f}{seconds / students:>9.3f}{max(samples):>9.0f}")
    return Measurement(seconds / students, cpu, max(samples), scores)


def median_run(template, lesson, kind, students, repeats):
    """A run of ours is so short that a busy moment can double it, while a baseline's averages such moments out."""
    runs = [measure(template, lesson, kind, students, OURS) for _ in range(repeats)]
    return sorted(runs, key=lambda run: run.seconds_each)[repeats // 2]


def findings(template, lesson, students, parts, repeats):
    """Yield each finding, and whether it meets its target."""

    @cache
    def ours(name, kind, size=students):
        return median_run(template, name, kind, size, repeats)

    for part, way in (("headline", FAIR), ("as-typed", AS_TYPED)):
        if part in parts:
            measure(template, lesson, distinct, 1, way, quiet=True)
            run, baseline = ours(lesson, distinct), measure(template, lesson, distinct, students, way)
            ratio, same = baseline.seconds_each / run.seconds_each, baseline.scores == run.scores
            target = f" (target: {SPEED_UP})" * (way == FAIR)
            finding = f"Against {way}: {ratio:.1f} times as fast{target}, {'same' if same else 'OTHER'} scores."
            yield finding, same and (ratio >= SPEED_UP or way != FAIR)
    if "large" in parts:
        run, large = ours(lesson, distinct), measure(template, lesson, distinct, 10 * students, OURS)
        each, memory = large.seconds_each / run.seconds_each, large.megabytes / run.megabytes
        finding = f"Ten times the class: time for each x{each:.2f}, memory x{memory:.2f} (limit: {GROWTH})."
        yield finding, max(each, memory) <= GROWTH
    if "homework" in parts or "worst" in parts:
        Course(template).run("scaling-course", "assign", HOMEWORK, *ITEMS.split())
    if "homework" in parts:
        cost = ours(HOMEWORK, generated).seconds_each / ours(lesson, distinct).seconds_each
        finding = f"A homework against the lesson: time for each x{cost:.2f} (limit: {HOMEWORK_COST})."
        yield finding, cost <= HOMEWORK_COST
    if "worst" in parts:
        size = min(students, WORST_CLASS)
        cost = ours(HOMEWORK, unexplained, size).cpu_seconds / ours(HOMEWORK, generated, size).cpu_seconds
        yield f"The worst case against the generated class: CPU x{cost:.2f} (limit: {WORST_COST}).", cost <= WORST_COST


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", default=LESSON)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=REPEATS, help="runs of `grade`, of which the median counts")
    parser.add_argument("--only", nargs="+", choices=PARTS, help="default: all but large")
    parser.add_argument("--large", action="store_true", help="also grade a class ten times the size")
    parser.add_argument("--fair-only", action="store_true", help="leave out the slow baseline with demonstrations")
    parser.add_argument("--no-stock", action="store_true", help="leave out both baselines")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    # Without compiled bytecode every stock kernel starts slowly, which would flatter the ratio.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    parts = {*(options.only or PARTS[:-1]), *["large"] * options.large}
    parts -= {"headline", "as-typed"} if options.no_stock else {"as-typed"} if options.fair_only else set()

    with TemporaryDirectory() as template:
        Course(template).run("scaling-course", "init", ".")
        measure(template, options.lesson, distinct, 1, OURS, quiet=True)
        print(f"On {cpu_count()} cores, start-up included")
        print(f"{'':42}{'class':12}{'students':>9}{'seconds':>9}{'CPU':>9}{'each':>9}{'peak MB':>9}")
        found = dict(findings(template, options.lesson, options.students, parts, options.repeats))
    print(*found, sep="\n")
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
