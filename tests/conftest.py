import os
import sys
from pathlib import Path

# Test workers and their kernels already share the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests start some hundreds of programs that import nbformat, and each would pay for that grammar.
sys.path.insert(0, str(Path(__file__).parent / "support" / "no_iri_grammar"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))

import pytest
from hypothesis import settings

from helpers import content
from helpers.checking import diagnosis
from tests.support.jupyter import chromium_page, find_chromium

diagnosis.RAISE_BUGS = True
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def forget_the_course_folder():
    """A command names its folder once for its process, and here many commands share one process."""
    yield
    content.use_course_folder(None)


@pytest.fixture
def page():
    if find_chromium() is None:
        reason = "no Chromium on PATH, so the browser tests cannot run"
        pytest.fail(reason) if os.environ.get("REQUIRE_BROWSER") else pytest.skip(reason)
    with chromium_page() as opened:
        yield opened
