"""The manual's pages for learners and instructors, as pages of the site."""

import re
import shutil
from pathlib import Path

from helpers.course import BUNDLE

DOCS = BUNDLE / "docs"
# These pages quote the lessons' solutions, and the answers to their predictions.
LEFT_OUT = "contributor"
LEFT_OUT_SECTION = re.compile(r"^## For contributors\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\[([^][]+)\]\(([\w./-]+)(?:#[^)]*)?\)")


def copy_manual(source: Path) -> list[str]:
    """Copy the manual to `source`/manual, and return its pages in the order of its contents."""
    folder = (source / "manual").resolve()
    shutil.copytree(DOCS, folder, ignore=shutil.ignore_patterns(LEFT_OUT))
    pages = sorted(folder.rglob("*.md"))
    for page in pages:
        page.write_text(_without_dead_links(page), "utf-8")
    contents = folder / "README.md"
    listed = [folder / link[2] for link in LINK.finditer(contents.read_text("utf-8"))]
    ordered = (page for page in dict.fromkeys([contents, *listed, *pages]) if page in pages)
    return [page.relative_to(folder.parent).with_suffix("").as_posix() for page in ordered]


def _without_dead_links(page: Path) -> str:
    """The page's text, in which a link to a file that the site lacks is plain words."""

    def kept(link: re.Match[str]) -> str:
        return link[0] if (page.parent / link[2]).is_file() else link[1]

    return LINK.sub(kept, LEFT_OUT_SECTION.sub("", page.read_text("utf-8")))
