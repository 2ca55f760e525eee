"""Make a learner's folder and open it in JupyterLab."""

import os
import subprocess
import sys
from pathlib import Path

from helpers.course import BUNDLE, LESSONS, REVIEW, CourseError, answer_cells, notebook_path, read_cells
from helpers.whole_files import write_whole

# For this launch alone: no instructor's tabs, no news pop-up, and labs saved as pictures.
JUPYTER_CONFIG = Path(__file__).parent / "jupyter"
FIRST_PAGE = f"/lab/tree/{LESSONS[0]}/{LESSONS[0]}.ipynb"


def copy_lessons(folder: Path) -> str:
    """Copy each lesson and solution that `folder` lacks, and say what was done. Never overwrites."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the lessons.")
    copied = kept = 0
    for lesson in (*LESSONS, REVIEW):
        for origin, target in (("release", folder), ("solutions", folder / "solutions")):
            path = notebook_path(target, lesson)
            if os.path.lexists(path):
                kept += 1
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, notebook_path(BUNDLE / origin, lesson).read_bytes())
                copied += 1
    report = f"The course is in {folder.resolve()}: {copied} notebooks copied, {kept} already there and left alone."
    if outdated := [lesson for lesson in LESSONS if _answers(folder, lesson) != _answers(BUNDLE, lesson)]:
        report += (
            f"\nIn solutions/, these differ from this version's answers: {', '.join(outdated)}. "
            "Delete them and run this again for new copies. `solution` always shows this version's."
        )
    return report


def _answers(folder: Path, lesson: str) -> dict[str, str]:
    try:
        cells = read_cells(notebook_path(folder / "solutions", lesson))
    except CourseError:
        return {}
    return {name: cell["source"] for name, cell in answer_cells(cells).items()}


def launch(folder: Path) -> int:
    config_path = os.pathsep.join(filter(None, [str(JUPYTER_CONFIG), os.environ.get("JUPYTER_CONFIG_PATH")]))
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url={FIRST_PAGE}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=folder, env={**os.environ, "JUPYTER_CONFIG_PATH": config_path}) as server:
        while server.poll() is None:
            try:
                server.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab got the same Ctrl-C, and asks whether to shut down.
    return server.returncode
