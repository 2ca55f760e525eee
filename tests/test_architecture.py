import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import pairwise

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers.course import BUNDLE, PACKAGE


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


PYPROJECT = (BUNDLE / "pyproject.toml").read_text("utf-8")
DECLARED = {
    canonicalize_name(one.name): one for one in map(Requirement, tomllib.loads(PYPROJECT)["project"]["dependencies"])
}


def test_the_dependencies_are_what_the_package_imports():
    nodes = [node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    libraries = {module.partition(".")[0] for module in modules} - {"helpers", *sys.stdlib_module_names}
    providers = packages_distributions()
    loaded_by_sphinx = {"furo", "myst-parser"}
    read_as_files = {"tzdata", "sphinx-revealjs"}
    started_as_a_program = {"jupyterlab"}
    imported = {canonicalize_name(providers[library][0]) for library in libraries}
    assert imported | started_as_a_program | read_as_files | loaded_by_sphinx == DECLARED.keys()


def test_an_upper_bound_has_its_reason_above_it():
    for above, line in pairwise(PYPROJECT.splitlines()):
        assert not re.match(r' +"[\w-]+[^"]*(<|==|~=)', line) or above.lstrip().startswith("#"), line


def test_colabs_versions_are_allowed():
    lines = (BUNDLE / "tests/colab/requirements.txt").read_text("utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    assert {"numpy", "ipython", "scikit-learn"} <= pins.keys()
    assert all(pins[name] in DECLARED[name].specifier for name in pins.keys() & DECLARED.keys())


def test_binders_environment_narrows_the_same_dependencies():
    environment = yaml.safe_load((BUNDLE / "environment.yml").read_text("utf-8"))
    python, pip, *packages, from_pip = environment["dependencies"]
    packages += from_pip["pip"]
    assert (python, pip) == ("python=3.12", "pip") and environment["channels"][0] == "conda-forge"
    narrowed = [Requirement(re.sub(r"^(matplotlib|typst)-(base|py)", r"\1", package)) for package in packages]
    assert sorted(canonicalize_name(one.name) for one in narrowed) == sorted(DECLARED)
    for one in narrowed:
        (lowest,) = (bound.version for bound in one.specifier if bound.operator == ">=")
        assert lowest in DECLARED[canonicalize_name(one.name)].specifier
