"""Time `scaling-course grade` against stock `nbgrader autograde` on one generated class.

Run it as `python -m tests.benchmarks.grading`. It exits with 1 if a target is missed.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from helpers.classroom.sample import answered, as_file
from tests.classroom.courses import LESSON, Course, command

SPEED_UP, GROWTH = 10, 1.3
STOCK_CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "scaling"\n'


@dataclass
class Measurement:
    seconds_each: float
    megabytes: float
    scores: dict


def memory_of(process):
    """The proportional set size of a process tree, which counts shared pages once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                info = member.memory_full_info()
                total += getattr(info, "pss", info.uss)
    return total / 2**20


def measure(template, lesson, students, *, stock=False, quiet=False):
    with TemporaryDirectory() as scratch:
        course, rng = Course(shutil.copytree(template, Path(scratch, "course"))), random.Random(0)
        for number in range(students):
            cells = answered(lesson, rng.uniform(0.4, 1), rng)
            course.hand_in(f"sample_{number:04}", as_file(lesson, cells), lesson)
        if stock:
            (course.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
        words = command("nbgrader", "autograde", lesson) if stock else command("scaling-course", "grade", lesson)

        samples, finished = [0], threading.Event()

        def sample_memory():
            while not finished.wait(0.5):
                samples.append(memory_of(process))

        began = time.perf_counter()
        process = psutil.Popen(words, cwd=course.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        threading.Thread(target=sample_memory, daemon=True).start()
        printed, _ = process.communicate()
        seconds = time.perf_counter() - began
        finished.set()
        scores = course.scores(lesson)
        if process.returncode or len(scores) != students:
            sys.exit(printed.decode())
    if not quiet:
        name = "nbgrader autograde" if stock else "scaling-course grade"
        print(f"{name:22}{students:>11}{seconds:>10.1f}{seconds / students:>10.3f}{max(samples):>10.0f}", flush=True)
    return Measurement(seconds / students, max(samples), scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lesson", default=LESSON)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--large", action="store_true", help="also grade a class ten times the size")
    parser.add_argument("--no-stock", action="store_true", help="leave out the slow baseline")
    options = parser.parse_args()
    # Without compiled bytecode every stock kernel starts slowly, which would flatter the ratio.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    met = []
    with TemporaryDirectory() as template:
        Course(template).run("scaling-course", "init", ".")
        for stock in (False,) if options.no_stock else (False, True):
            measure(template, options.lesson, 1, stock=stock, quiet=True)
        print(f"{options.lesson} on {os.cpu_count()} cores, start-up included")
        print(f"{'':22}{'submissions':>11}{'seconds':>10}{'each':>10}{'peak MB':>10}")
        ours = measure(template, options.lesson, options.students)
        if options.large:
            large = measure(template, options.lesson, 10 * options.students)
        if not options.no_stock:
            baseline = measure(template, options.lesson, options.students, stock=True)
            ratio, same = baseline.seconds_each / ours.seconds_each, baseline.scores == ours.scores
            print(f"Speed-up: {ratio:.1f} (target: {SPEED_UP}). Scores: {'identical' if same else 'DIFFERENT'}.")
            met += [ratio >= SPEED_UP, same]
        if options.large:
            each, memory = large.seconds_each / ours.seconds_each, large.megabytes / ours.megabytes
            print(f"Ten times the class: time for each x{each:.2f}, peak memory x{memory:.2f} (limit: {GROWTH}).")
            met += [each <= GROWTH, memory <= GROWTH]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
