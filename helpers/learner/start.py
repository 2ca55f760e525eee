"""Make a learner's folder and open it in JupyterLab."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from helpers.course import BUNDLE, LESSONS, CourseError, notebook_path

# Switches off the instructor's tabs and the news pop-up for this launch alone.
JUPYTER_CONFIG = Path(__file__).parent / "jupyter"
FIRST_PAGE = f"/lab/tree/{LESSONS[0]}/{LESSONS[0]}.ipynb"


def copy_lessons(folder: Path) -> str:
    """Copy each lesson and solution that `folder` lacks, and say what was done. Never overwrites."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the lessons.")
    copied = kept = 0
    for lesson in LESSONS:
        for origin, target in (("release", folder), ("solutions", folder / "solutions")):
            path = notebook_path(target, lesson)
            if os.path.lexists(path):
                kept += 1
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(notebook_path(BUNDLE / origin, lesson), path)
                copied += 1
    return f"The course is in {folder.resolve()}: {copied} notebooks copied, {kept} already there and left alone."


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
