"""Put a built site into a folder, and touch nothing there that an earlier build did not write."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from helpers.course import CourseError

# Lists what the last build wrote, a path to a line.
MANIFEST = ".site-files"


def require_room(to: Path, names: Iterable[str]) -> None:
    """Raise `CourseError` if writing these files would replace one of the user's own."""
    if to.exists() and not to.is_dir():
        raise CourseError(f"{to} is a file. Give --to a folder.")
    for name in sorted({*names} - _written_earlier(to)):
        if (to / name).exists():
            raise CourseError(
                f"{to / name} is not from an earlier build, and the site would replace it. "
                "Nothing was written. Move it, or give --to another folder."
            )


def publish(built: Path, to: Path) -> None:
    """Copy the site, and remove those files of the last build that it does not have."""
    names, earlier = _files_in(built), _written_earlier(to)
    require_room(to, names)
    to.mkdir(parents=True, exist_ok=True)
    # Listed first, so that a build after an interrupted one knows these files as its own.
    _write_manifest(to, names | earlier)
    for name in names:
        (to / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, to / name)
    for name in (earlier - names) & _files_in(to):
        (to / name).unlink()
    _write_manifest(to, names)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _written_earlier(to: Path) -> set[str]:
    manifest = to / MANIFEST
    return set(manifest.read_text("utf-8").splitlines()) if manifest.is_file() else set()


def _write_manifest(to: Path, names: set[str]) -> None:
    (to / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
