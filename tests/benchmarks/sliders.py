"""In Chromium: from a slider step to the new picture, beside `interact` drawing the same figure with pyplot."""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import expect

from helpers import labs
from helpers.course import LESSONS, notebook_path
from helpers.learner.start import copy_lessons
from tests.support.jupyter import chromium_page, jupyter_lab
from tests.support.notebook_page import NotebookPage

# It runs after the lab, in the same kernel, so it finds every model already fitted and pays only for drawing.
BASELINE = """
import matplotlib.pyplot as plt
from ipywidgets import interact
from helpers.labs.panel import slider_widget
from helpers.labs.style import DPI, RC

def draw_anew(**positions):
    lab = labs.find({name!r})()
    values = {{key: lab.sliders[key].stops[position] for key, position in positions.items()}}
    with plt.rc_context(RC):
        lab.stage(plt.figure(figsize=lab.size, dpi=DPI, layout="constrained"))
        lab.update(**values)
        plt.show()

interact(draw_anew, **{{key: slider_widget(slider) for key, slider in labs.find({name!r}).sliders.items()}});
"""
TIME_STEPS = """async (cell, [slider, key, count, lastCaption]) => {
    const picture = () => cell.querySelector(".jp-OutputArea img");
    const {src, srcset} = picture(), handle = cell.querySelectorAll(".noUi-handle")[slider];
    const until = holds => new Promise(resolve => {
        const observer = new MutationObserver(() => holds() && resolve(observer.disconnect()));
        observer.observe(cell, {subtree: true, childList: true, attributes: true});
    });
    const isFromKernel = () => picture() && picture().src !== src
        && (!lastCaption || cell.querySelector(".scaling-read-out").textContent.includes(lastCaption));
    const isSentAhead = () => !lastCaption && picture()?.srcset && picture().srcset !== srcset;
    const answered = until(isFromKernel), shown = until(() => isFromKernel() || isSentAhead());
    const start = performance.now();
    for (let i = 0; i < count; i++) handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
    await shown;
    await picture().decode().catch(() => picture().decode());  // A newer source cancels the first wait.
    await new Promise(requestAnimationFrame);
    const took = performance.now() - start;
    await answered;  // Or the next step would take this one's picture for its own.
    return took;
}"""
MOST_STEPS = 6
# A person who looks at each picture takes longer than this.
PAUSE_MILLISECONDS = 400


def median_step(cell, lab, pause):
    """Milliseconds for a step to a setting not yet visited, after a pause of so many."""
    cell.locator(".jp-OutputArea img").scroll_into_view_if_needed()
    times = []
    for index, slider in enumerate(lab.sliders.values()):
        left = list(slider.stops).index(slider.start)
        room, key = max((left, "ArrowLeft"), (len(slider.stops) - 1 - left, "ArrowRight"))
        for _ in range(min(room, MOST_STEPS)):
            cell.page.wait_for_timeout(pause)
            times.append(cell.evaluate(TIME_STEPS, [index, key, 1, None]))
    return median(times)


def measure_lesson(page, url, folder, lesson):
    path, lesson_labs = notebook_path(folder, lesson), [lab for lab in labs.of_lesson(lesson) if lab.sliders]
    document = nbformat.read(path, as_version=4)
    document.cells += [
        nbformat.v4.new_code_cell(BASELINE.format(name=lab.id), id=f"baseline_{lab.id}") for lab in lesson_labs
    ]
    nbformat.write(document, path)
    notebook = NotebookPage(page, url, f"{lesson}/{lesson}.ipynb")
    start = time.perf_counter()
    notebook.run("setup")
    imported, steps = time.perf_counter(), {}
    for lab in lesson_labs:
        view = notebook.lab_named(lab.id)
        if not steps:
            first_picture = imported - start, time.perf_counter() - imported
            # A learner's page has a prediction's buttons on it too, with their style sheet.
            notebook.run(next(cell.id for cell in document.cells if cell.id.startswith("pick_")))
        paced = median_step(view.cell, lab, PAUSE_MILLISECONDS)
        hurried = median_step(notebook.lab_named(lab.id).cell, lab, 0)
        baseline = notebook.run(f"baseline_{lab.id}")
        expect(baseline.locator(".jp-OutputArea img")).to_be_visible()
        steps[lab.id] = paced, hurried, median_step(baseline, lab, 0)
    if lesson == "02_shape":
        settled = notebook.lab("lab_bend").cell.evaluate(TIME_STEPS, [0, "ArrowLeft", 20, "p = -1:"])
        print(f"After a burst of 20 steps on `bend`, the last value showed in {settled:.0f} ms.\n")
    notebook.shut_down()
    return first_picture, steps


def main(lessons):
    with TemporaryDirectory() as scratch:
        copy_lessons(Path(scratch))
        with jupyter_lab(scratch) as url, chromium_page() as page:
            results = {lesson: measure_lesson(page, url, Path(scratch), lesson) for lesson in lessons}
    print("| Lesson | Set-up cell | First picture | Lab | Step | With no pause | Baseline | Ratios |")
    print("|:--|--:|--:|:--|--:|--:|--:|--:|")
    ratios = []
    for lesson, ((set_up, first_picture), steps) in results.items():
        lead = f"{lesson} | {set_up:.1f} s | {first_picture:.1f} s"
        for name, (paced, hurried, baseline) in steps.items():
            ratios.append((baseline / paced, baseline / hurried))
            times = " | ".join(f"{each:.0f} ms" for each in (paced, hurried, baseline))
            print(f"| {lead} | `{name}` | {times} | {ratios[-1][0]:.1f}, {ratios[-1][1]:.1f} |")
            lead = " | | "
    for pace, each in zip(("At a person's pace", "With no pause"), zip(*ratios, strict=True), strict=True):
        print(f"\n{pace}: median ratio {median(each):.1f}, lowest {min(each):.1f}.")


if __name__ == "__main__":
    main(sys.argv[1:] or LESSONS)
