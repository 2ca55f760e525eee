"""Each solution notebook from top to bottom: its time, its peak memory and its slowest check."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from helpers.course import LESSONS
from helpers.learner.start import copy_lessons
from tests.support.running import client_for, complaints

# Linux keeps ru_maxrss across exec, so it would report this script's peak if that were higher.
PEAK_KILOBYTES = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def measure(folder, lesson):
    client, seconds = client_for(folder, lesson), {}
    client.nb.cells.append(nbformat.v4.new_code_cell(PEAK_KILOBYTES))
    client.on_cell_execute = lambda cell, **_: seconds.update({cell.id: time.perf_counter()})
    client.on_cell_executed = lambda cell, **_: seconds.update({cell.id: time.perf_counter() - seconds[cell.id]})
    start = time.perf_counter()
    notebook = client.execute()
    total = time.perf_counter() - start
    assert not complaints(notebook), complaints(notebook)
    slowest = max((name for name in seconds if name.endswith("_check")), key=seconds.get)
    return total, int(notebook.cells[-1].outputs[0].text) / 1024, slowest.removesuffix("_check"), seconds[slowest]


def main():
    print("| Lesson | Whole notebook | Peak memory | Slowest check |\n|:--|--:|--:|:--|")
    with TemporaryDirectory() as scratch:
        copy_lessons(Path(scratch))
        for lesson in LESSONS:
            total, megabytes, exercise, check = measure(Path(scratch) / "solutions", lesson)
            print(f"| {lesson} | {total:.1f} s | {megabytes:.0f} MB | `{exercise}`, {check:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
