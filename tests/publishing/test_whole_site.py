"""The whole website, opened from disk in Chromium with no network. `make site-test` runs these.

They print the figures of docs/instructor/site.md.
"""

import io
import json
import re
import statistics
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlparse
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from PIL import Image

from helpers import labs
from helpers.cli import main
from helpers.course import BUNDLE, LESSONS, mark_scheme, notebook_path, read_cells
from helpers.labs.base import Frames
from helpers.labs.panel import Panel
from helpers.publishing.site.notebooks import released_cells

pytestmark = [pytest.mark.whole_site, pytest.mark.browser]

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
OPEN_ALL = """() => {
    document.querySelectorAll(".live-choices button:first-child").forEach(each => each.click());
    document.querySelectorAll("details").forEach(fold => fold.open = true);
}"""
# Goes through the stops, one in each screen frame, and says of each whether it showed at once.
SWEEP = """async slider => {
    const lab = slider.closest(".live-lab"), shown = [];
    const screenFrame = () => new Promise(requestAnimationFrame);
    for (let stop = 0; stop <= slider.max; stop++) {
        const before = lab.dataset.frame;
        slider.value = stop;
        slider.dispatchEvent(new Event("input"));
        shown.push(lab.dataset.frame !== before && lab.querySelector("img").complete);
        do await screenFrame(); while (lab.querySelector("[aria-busy=true]"));
    }
    return shown;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    address = "https://github.com/OWNER/REPOSITORY"
    assert main(["site", "--to", str(folder), "--repository", address]) == 0
    return folder


@pytest.fixture
def offline(page):
    """A page that fails the test if it asks for anything but a file, or has an error."""
    faults = []
    page.context.set_offline(True)
    page.on(
        "request",
        lambda asked: asked.url.startswith(("file:", "data:")) or faults.append(asked.url),
    )
    page.on(
        "requestfailed", lambda asked: "NOT_FOUND" in asked.failure and faults.append(asked.url)
    )
    page.on("pageerror", faults.append)
    yield page
    assert faults == []


def file_at(url):
    return Path(url2pathname(urlparse(url).path))


def processor_ms(tools):
    """The processor time that the page's process has used, on all its threads."""
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "ProcessTime")


def pixels(picture):
    return Image.open(picture).convert("RGB").tobytes()


def assert_same(player, panel):
    """The page's lab shows what the notebook's widgets do."""
    frame = "-".join(["frame", *(str(slider.value) for slider in panel.sliders.values())])
    player.and_(player.page.locator(f"[data-frame={frame}]")).wait_for()
    address, readout, values = player.evaluate(
        """lab => [lab.querySelector("img").currentSrc, lab.querySelector(".live-readout").innerHTML,
                   [...lab.querySelectorAll("input")].map(slider => slider.ariaValueText)]"""
    )
    assert pixels(file_at(address)) == pixels(io.BytesIO(panel.picture.value))
    in_notebook = BeautifulSoup(panel.caption.value, "html.parser").div.decode_contents()
    assert BeautifulSoup(readout, "html.parser").decode_contents() == in_notebook
    assert values == [slider.options[slider.index][0] for slider in panel.sliders.values()]


def test_every_lab_shows_the_notebooks_picture_and_readout(site, offline):
    seen, compared = set(), 0
    for name in ("index", *LESSONS):
        offline.goto((site / f"{name}.html").as_uri())
        offline.evaluate(OPEN_ALL)
        for player in offline.locator(".live-lab").all():
            lab = labs.find(player.get_attribute("data-lab"))
            panel = Panel(Frames(lab()))
            player.scroll_into_view_if_needed()
            assert_same(player, panel)
            for slider_name, slider in lab.sliders.items():
                control = player.get_by_role("slider", name=slider.label, exact=True)
                last = len(slider.stops) - 1
                for key, stop in [
                    ("Home", 0),
                    ("ArrowRight", 1),
                    ("End", last),
                    ("ArrowLeft", last - 1),
                ]:
                    control.press(key)
                    panel.sliders[slider_name].value = stop
                    assert_same(player, panel)
            for button in panel.buttons:
                player.get_by_role("button", name=button.description).click()
                button.click()
                assert_same(player, panel)
            seen.add(lab.id)
            compared += 1 + 4 * len(lab.sliders) + len(lab.presets)
    # This lab's only cell draws the learner's function, so the site links to the notebook.
    assert {lab.id for lab in labs.every()} - seen == {"scorecard"}
    print(f"\n{len(seen)} labs match at {compared} settings.")


def test_a_first_lab_needs_little_and_a_step_shows_at_once(site, offline):
    asked, loads, steps, step_ms = [], {}, [], []
    tools = offline.context.new_cdp_session(offline)
    tools.send("Performance.enable")
    offline.on("request", lambda request: asked.append(request.url))
    for name in ("index", *LESSONS):
        asked.clear()
        offline.goto((site / f"{name}.html").as_uri())
        offline.locator(".live-lab").first.scroll_into_view_if_needed()
        start = offline.wait_for_selector("[data-frame]").get_attribute("data-frame")
        slider = offline.locator(".live-lab input").first
        slider.press("End" if slider.input_value() == "0" else "Home")
        offline.wait_for_selector(f"[data-frame]:not([data-frame={start}])")
        offline.wait_for_load_state("networkidle")
        files = {file_at(url) for url in asked if url.startswith("file:")}
        loads[name] = sum(file.stat().st_size for file in files)
        slider.evaluate(SWEEP)
        before = processor_ms(tools)
        steps += (sweep := slider.evaluate(SWEEP))
        step_ms.append((processor_ms(tools) - before) / len(sweep))
    size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
    print(f"\nWhole site: {size / 1e6:.1f} MB. Bytes until the first lab has moved: {loads}")
    print(f"{len(steps)} steps. Processor ms for one, by page: ", end="")
    print(f"median {statistics.median(step_ms):.1f}, most {max(step_ms):.1f}")
    assert size < 80e6 and max(loads.values()) < 1e6
    assert all(steps)


@pytest.mark.parametrize(("theme", "width"), [("light", 1330), ("dark", 390)])
def test_every_page_passes_axe_and_fits_its_width(site, offline, theme, width):
    offline.emulate_media(color_scheme=theme)
    offline.set_viewport_size({"width": width, "height": 900})
    faults, files = [], sorted(site.rglob("*.html"))
    for file in files:
        offline.goto(file.as_uri())
        offline.evaluate(OPEN_ALL)
        if offline.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"{file.name} is too wide")
        for rule in Axe().run(offline, options=WCAG).response["violations"]:
            node = rule["nodes"][0]
            faults.append(
                f"{file.name}: {rule['id']}: {node['html'][:150]} {node['failureSummary']}"
            )
    assert not faults, "\n".join(faults)
    print(f"\n{len(files)} pages pass axe: {theme}, {width} px.")


def test_search_works_from_disk(site, offline):
    offline.goto((site / "index.html").as_uri())
    offline.get_by_role("textbox", name="Search").fill("lasso")
    offline.keyboard.press("Enter")
    offline.wait_for_selector("#search-results a[href^='04_penalties.html']")


def test_the_keyboard_reaches_the_menu_on_a_phone(site, offline):
    offline.set_viewport_size({"width": 390, "height": 800})
    offline.goto((site / "02_shape.html").as_uri())
    offline.get_by_role("textbox", name="Search").press("Tab")
    offline.wait_for_function("document.activeElement.getBoundingClientRect().left >= 0")
    assert offline.evaluate("document.activeElement.matches('.sidebar-drawer a')")


def test_every_link_inside_the_site_leads_somewhere(site):
    pages = {file: BeautifulSoup(file.read_bytes(), "html.parser") for file in site.rglob("*.html")}
    ids = {file: {tag["id"] for tag in page(id=True)} for file, page in pages.items()}
    for file, page in pages.items():
        for link in page("a", href=True):
            address, fragment = urldefrag(urljoin(file.as_uri(), link["href"]))
            if address.startswith("file:"):
                assert file_at(address).is_file(), (file.name, link["href"])
                assert not fragment or unquote(fragment) in ids[file_at(address)], link["href"]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_its_handout_and_shows_no_solution(site, lesson):
    page = BeautifulSoup((site / f"{lesson}.html").read_bytes(), "html.parser")
    handout = json.loads((site / page.select_one("a[download]")["href"]).read_bytes())
    released = released_cells(lesson)
    assert {cell["id"] for cell in released} < {cell["id"] for cell in handout["cells"]}
    assert page.select_one(f"a[href*='mybinder.org'][href$='{lesson}.ipynb']")

    public = "\n".join(cell["source"] for cell in released)
    secrets = []
    for cell in read_cells(notebook_path(BUNDLE / "source", lesson)):
        secrets += mark_scheme(cell)
        secrets += (
            line.strip() for line in cell["source"].splitlines() if line.strip() not in public
        )
    shown = re.sub(r"\W", "", page.text)
    telling = [letters for secret in secrets if len(letters := re.sub(r"\W", "", secret)) > 20]
    assert telling and [secret for secret in telling if secret in shown] == []
