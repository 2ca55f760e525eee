"""Run by `make binder-test` alone, in the environment that postBuild prepared."""

import shutil

import pytest

from helpers.course import BUNDLE
from tests.support.first_visit import assert_first_visit_works
from tests.support.jupyter import jupyter_lab


@pytest.mark.parametrize("program", ["lab", "notebook"], ids=["as Binder starts it", "as plain repo2docker does"])
def test_jupyter_opens_the_first_page(page, tmp_path, program):
    shutil.copytree(BUNDLE / "work", tmp_path / "work")
    with jupyter_lab(tmp_path, command=["jupyter", program, "--no-browser"]) as url:
        assert_first_visit_works(page, url)
