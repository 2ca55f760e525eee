"""Time `scaling-course grade` against stock `nbgrader autograde` on one generated class, start-up included.

The fair baseline is one stock process on each core, on notebooks without their demonstrations. The other is what an
instructor would type: one stock process, on the notebooks as handed in. A homework, with a variant for each student,
is timed against the lesson. It exits with 1 if a target is missed.
"""

import argparse
import os
import random
import resource
import shutil
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil
from joblib import cpu_count

from helpers.classroom.runner.launch import ONE_THREAD
from helpers.classroom.sample import answered, as_file
from helpers.classroom.submissions.cells import is_demo
from tests.classroom.courses import LESSON, Course, command

SPEED_UP, GROWTH, HOMEWORK_COST = 15, 1.3, 2
REPEATS = 5
# Five problems and two written questions, the size of a homework in the plan two_weeks.
HOMEWORK = "hw1"
ITEMS = "my_scaler my_chain my_tail my_flip my_units explain_shape explain_distances"
STOCK_CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "scaling"\n'
OURS, FAIR, AS_TYPED = "scaling-course grade", "stock, each core, no demos", "stock, one core, with demos"


@dataclass
class Measurement:
    seconds_each: float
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


def make_class(template, scratch, lesson, students, way):
    """Each of the fair baseline's processes has a course folder of its own, so none waits for the gradebook."""
    count, rng = min(cpu_count(), students) if way == FAIR else 1, random.Random(0)
    courses = [Course(shutil.copytree(template, Path(scratch, str(number)))) for number in range(count)]
    for number in range(students):
        student = f"sample_{number:04}"
        cells = answered(lesson, rng.uniform(0.4, 1), rng, Path(template), student)
        cells = [cell for cell in cells if way != FAIR or not is_demo(cell)]
        courses[number % count].hand_in(student, as_file(lesson, cells, Path(template)), lesson)
    for course in courses if way != OURS else ():
        (course.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    return courses


def measure(template, lesson, students, way, *, quiet=False):
    with TemporaryDirectory() as scratch, TemporaryFile() as log:
        courses = make_class(template, scratch, lesson, students, way)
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
        way = f"{way} {HOMEWORK}" if lesson == HOMEWORK else way
        print(f"{way:28}{students:>11}{seconds:>10.1f}{cpu:>10.1f}{seconds / students:>10.3f}{max(samples):>10.0f}")
    return Measurement(seconds / students, max(samples), scores)


def median_run(template, lesson, students):
    """A run of ours is so short that a busy moment can double it, while a baseline's averages such moments out."""
    runs = sorted((measure(template, lesson, students, OURS) for _ in range(REPEATS)), key=lambda run: run.seconds_each)
    return runs[REPEATS // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", default=LESSON)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--large", action="store_true", help="also grade a class ten times the size")
    parser.add_argument("--fair-only", action="store_true", help="leave out the slow baseline with demonstrations")
    parser.add_argument("--no-stock", action="store_true", help="leave out both baselines")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    # Without compiled bytecode every stock kernel starts slowly, which would flatter the ratio.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    baselines = [] if options.no_stock else [FAIR] if options.fair_only else [FAIR, AS_TYPED]

    met, findings = [], []
    with TemporaryDirectory() as template:
        Course(template).run("scaling-course", "init", ".")
        for way in (OURS, *baselines):
            measure(template, options.lesson, 1, way, quiet=True)
        print(f"{options.lesson} on {cpu_count()} cores, start-up included")
        print(f"{'':28}{'submissions':>11}{'seconds':>10}{'CPU':>10}{'each':>10}{'peak MB':>10}")
        ours = median_run(template, options.lesson, options.students)
        Course(template).run("scaling-course", "assign", HOMEWORK, *ITEMS.split())
        cost = median_run(template, HOMEWORK, options.students).seconds_each / ours.seconds_each
        findings += [f"A homework against the lesson: time for each x{cost:.2f} (limit: {HOMEWORK_COST})."]
        met += [cost <= HOMEWORK_COST]
        if options.large:
            large = measure(template, options.lesson, 10 * options.students, OURS)
            each, memory = large.seconds_each / ours.seconds_each, large.megabytes / ours.megabytes
            findings += [f"Ten times the class: time for each x{each:.2f}, memory x{memory:.2f} (limit: {GROWTH})."]
            met += [each <= GROWTH, memory <= GROWTH]
        for way in baselines:
            baseline = measure(template, options.lesson, options.students, way)
            ratio, same = baseline.seconds_each / ours.seconds_each, baseline.scores == ours.scores
            target = f" (target: {SPEED_UP})" * (way == FAIR)
            findings += [f"Against {way}: {ratio:.1f} times as fast{target}, {'same' if same else 'OTHER'} scores."]
            met += [same, ratio >= SPEED_UP or way != FAIR]
    print(*findings, sep="\n")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
