"""The package, installed away from its checkout, under a path with spaces and accents."""

import csv
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from helpers.course import BUNDLE, notebook_path
from tests.support.handouts import carried

LESSON = "00_start"


def run(*command, cwd, expect=0):
    # The new environment borrows its libraries, and so their programs too.
    environment = {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


def wheel(repository):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=repository)
    return str(next(repository.glob("dist/*.whl")))


def git_url(repository):
    run("git", "init", "--quiet", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "copy", cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_the_commands_work_outside_the_checkout(tmp_path, requirement):
    repository, home = tmp_path / "repository", tmp_path / "Cours d'été"
    for name in ("helpers", "source", "release", "solutions"):
        shutil.copytree(BUNDLE / name, repository / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(BUNDLE / name, repository)

    # A new environment that borrows this one's libraries, but not its link to the checkout.
    prefix = tmp_path / "mon env é"
    venv.create(prefix, symlinks=True)
    (next(prefix.glob("lib/*/site-packages")) / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    (prefix / "share").symlink_to(Path(sys.prefix) / "share")
    python, command = prefix / "bin/python", prefix / "bin/scaling-course"
    install = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(python, *install, requirement(repository), cwd=tmp_path)
    shutil.rmtree(repository)
    home.mkdir()
    assert str(prefix) in run(python, "-c", "from helpers.course import BUNDLE; print(BUNDLE)", cwd=home)

    run(command, "start", "mes leçons", "--no-launch", cwd=home)
    solved = notebook_path(home / "mes leçons/solutions", LESSON)
    run(command, "check", notebook_path(home / "mes leçons", LESSON), cwd=home, expect=1)
    run(command, "check", solved, cwd=home)
    assert "Next: rescale" in run(command, "progress", "mes leçons", cwd=home)

    run(command, "init", "ma classe", cwd=home)
    run(command, "handout", LESSON, "--to", home / "à donner.ipynb", cwd=home / "ma classe")
    files = carried(nbformat.read(home / "à donner.ipynb", as_version=4))
    assert "helpers/penguins.csv" in files and not any("solutions" in name or "source/" in name for name in files)
    run(command, "new", "problem", "my_rain", cwd=home / "ma classe")
    run(command, "verify", cwd=home / "ma classe")
    run(command, "assign", "hw", "my_rain", "explain_shape", cwd=home / "ma classe")
    assert "Berlin" in run(command, "due", "hw", "2030-03-04 23:59 Europe/Berlin", cwd=home / "ma classe")
    run(command, "extend", "hw", "élève", "2030-03-07 09:00 +0100", cwd=home / "ma classe")
    run(command, "sample", "hw", "--students", "2", "--to", "essai é.zip", cwd=home / "ma classe")
    run(command, "quiz", "examen", "ask_moment", "--to", "examen é.pdf", cwd=home / "ma classe")
    run(command, "key", "hw", "élève", "--to", home / "clé.ipynb", cwd=home / "ma classe")
    run(command, "check", home / "clé.ipynb", cwd=home / "ma classe")
    run(command, "gradescope", "hw", "--to", home / "correcteur é.zip", cwd=home / "ma classe")
    # The remaining commands run on the wheel that the autograder carries.
    with ZipFile(home / "correcteur é.zip") as autograder:
        (packed,) = (name for name in autograder.namelist() if name.endswith(".whl"))
        run(python, *install, autograder.extract(packed, tmp_path), cwd=tmp_path)
    (home / "reçus").mkdir()
    shutil.copy(solved, home / "reçus" / "sample élève.ipynb")
    run(command, "grade", LESSON, "--from", home / "reçus", cwd=home / "ma classe")
    run(command, "mark", LESSON, cwd=home / "ma classe")
    run(command, "export", "--to", "retours é.zip", "--lesson", LESSON, cwd=home / "ma classe")
    run(command, "export", "--to", "notes é.csv", "--lesson", LESSON, cwd=home / "ma classe")
    with (home / "ma classe/notes é.csv").open(encoding="utf-8-sig") as grades:
        assert [float(row["score"]) for row in csv.DictReader(grades)] == [1]
