import shutil

import pytest

from tests.classroom.courses import Course, run


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Gives a fresh copy of a folder that `scaling-course init` made once."""
    original = tmp_path_factory.mktemp("init") / "course"
    run(original.parent, "scaling-course", "init", "course")
    return lambda: Course(shutil.copytree(original, tmp_path_factory.mktemp("class") / "course"))
