"""Take the README's pictures in JupyterLab: `make pictures`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from helpers import labs
from helpers.course import BUNDLE
from tests.support.jupyter import chromium_page, jupyter_lab
from tests.support.notebook_page import NotebookPage

IMAGES = BUNDLE / "docs" / "images"
FACTOR = 30
A_TIE = "def knn_flip(divisor):\n    return [[1, 0], [0, divisor]], [0, 1], [0, 0]"


def main():
    start = ["scaling-course", "start", "."]
    with TemporaryDirectory() as folder, jupyter_lab(Path(folder), start) as url, chromium_page(1150) as page:
        notebook = NotebookPage(page, url, "03_distances/03_distances.ipynb")
        notebook.run("setup")
        view = notebook.lab_named("swamping")
        (slider,) = labs.find("swamping").sliders.values()
        for _ in range(slider.stops.index(FACTOR) - slider.stops.index(slider.start)):
            view.press(0, "ArrowRight")
        view.pixels()
        view.cell.locator(".scaling-lab").screenshot(path=IMAGES / "lab.png")

        notebook.type_into("knn_flip", A_TIE)
        verdict = notebook.run("knn_flip", "knn_flip_check").locator(".scaling-verdict")
        expect(verdict).to_contain_text("A tie is not a flip")
        verdict.screenshot(path=IMAGES / "check.png")


if __name__ == "__main__":
    main()
