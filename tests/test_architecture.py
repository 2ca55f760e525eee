import subprocess
import sys
import tomllib

import pytest
import yaml

from helpers.course import BUNDLE


def test_a_check_loads_no_drawing_or_grading_code():
    code = """
import sys
from helpers import check, exercises, hint, labs, solution
from helpers.checking import judge
for exercise in exercises.every():
    judge(exercise, lambda *args: 0)
print(sorted({"matplotlib", "ipywidgets", "nbgrader"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(
    "module",
    ["cli", "tutor", "auditing", "labs.panel", "learner.start", "learner.progress", "classroom.grading.check"],
)
def test_the_learners_path_needs_no_unix_only_module(module):
    # Libraries choose their own imports by platform, so only this package's are refused.
    code = f"""
import builtins
real_import = builtins.__import__
def without_unix(name, globals=None, *args, **kwargs):
    ours = (globals or {{}}).get("__name__", "").startswith("helpers")
    assert not (ours and name in ("resource", "fcntl", "pwd", "grp", "termios", "pty", "tty")), name
    return real_import(name, globals, *args, **kwargs)
builtins.__import__ = without_unix
import helpers.{module}"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_pyproject_and_environment_agree():
    project = tomllib.loads((BUNDLE / "pyproject.toml").read_text("utf-8"))["project"]
    environment = yaml.safe_load((BUNDLE / "environment.yml").read_text("utf-8"))
    python, pip, *packages = environment["dependencies"]
    assert (python, pip) == ("python=3.12", "pip") and environment["channels"][0] == "conda-forge"
    assert [package.replace("matplotlib-base", "matplotlib") for package in packages] == project["dependencies"]
