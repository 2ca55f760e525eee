"""Where the lectures' text is. Light to import, since every `init` copies it."""

from pathlib import Path

from helpers.whole_files import write_whole

LECTURES = Path(__file__).with_name("lectures")
# Where a course folder keeps its own text.
FOLDER = "slides"


def copy_text(course_folder: Path) -> list[Path]:
    """Copy the lectures' text to a course folder's slides/, and return the files that it lacked."""
    folder = course_folder / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    missing = [text for text in sorted(LECTURES.glob("*.md")) if not (folder / text.name).exists()]
    for text in missing:
        write_whole(folder / text.name, text.read_bytes())
    return [folder / text.name for text in missing]
