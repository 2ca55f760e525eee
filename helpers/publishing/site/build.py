"""`scaling-course site`: the course as a static website that needs no kernel."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers import catalogue
from helpers.authoring import Lab
from helpers.course import LESSONS, REVIEW
from helpers.publishing.live.frames import Reel, draw_ahead
from helpers.publishing.live.player import copy_frames
from helpers.publishing.site import notebooks, pages
from helpers.publishing.site.cells import frames_folder
from helpers.publishing.site.folder import publish, require_room
from helpers.publishing.site.generator import generate
from helpers.publishing.site.manual import copy_manual
from helpers.publishing.site.repository import Repository


def write_site(to: Path, repository_url: str | None = None) -> int:
    """Build the site in a scratch folder, and copy it to `to` once it is whole."""
    repository = None if repository_url is None else Repository.at(repository_url)
    require_room(to, [f"{page}.html" for page in ("index", *LESSONS, REVIEW)])
    print("Running the lessons and drawing their labs. The first build takes a few minutes.")
    lessons = notebooks.run_lessons(LESSONS)
    shown = {notebooks.lab_shown(cell) for cells in lessons.values() for cell in cells}
    reels = [Reel(catalogue.find(lab_id, Lab)) for lab_id in sorted(filter(None, shown))]
    draw_ahead(reels)

    with TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        texts = {name: pages.lesson_page(name, each, repository) for name, each in lessons.items()}
        texts[REVIEW] = pages.review_page(repository)
        texts["index"] = pages.first_page(copy_manual(source), repository)
        for name, text in texts.items():
            (source / f"{name}.md").write_text(text, "utf-8")
        generate(source, built)
        for reel in reels:
            copy_frames(reel, built / frames_folder(reel.lab.id))
        for lesson, handout in notebooks.handouts(LESSONS).items():
            target = built / pages.handout_address(lesson)
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(handout, target)
        # Without it, GitHub Pages drops the folders whose names start with an underscore.
        (built / ".nojekyll").touch()
        size = sum(path.stat().st_size for path in built.rglob("*") if path.is_file())
        publish(built, to)
    print(f"Wrote the site ({size / 1e6:.0f} MB). Open {to / 'index.html'}, or upload the folder.")
    return 0
