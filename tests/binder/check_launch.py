"""Run by `make binder-test` alone, in the environment that postBuild prepared."""

from helpers.course import BUNDLE
from tests.support.first_visit import assert_first_visit_works
from tests.support.jupyter import jupyter_lab


def test_plain_jupyter_lab_opens_the_course(page):
    with jupyter_lab(BUNDLE) as url:
        assert_first_visit_works(page, url)
