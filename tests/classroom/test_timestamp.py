from datetime import datetime

import pytest

from helpers.classroom.submissions.timestamp import UnclearTime, read_timestamp
from tests.classroom.courses import LESSON, Notebook, full_marks


def read(folder, text):
    (folder / "timestamp.txt").write_text(text, "utf-8")
    return read_timestamp(folder / "timestamp.txt")


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-02 18:30:00.000000 UTC",
        "\ufeff2026-03-02 18:30\r\n",
        "2026-03-02T18:30:00Z",
        "2026-03-02 12:30:00 -0600",
        "2026-03-02 15:30:00.000000 -03",
        "2026-03-03 00:00:00 +05:30",
        "2026-03-02 19:30:00 GMT+1",
        "2026-03-02 19:30:00 CET",
        "2026-03-02 10:30:00 America/Los_Angeles",
        "2 March 2026, 6:30 PM",
        "Mon Mar  2 18:30:00 UTC 2026",
    ],
)
def test_every_spelling_gives_the_same_time(tmp_path, text):
    assert read(tmp_path, text) == datetime(2026, 3, 2, 18, 30)


@pytest.mark.parametrize(
    ("text", "cause"), [("2026-03-02 10:30:00 AWST", "zone"), ("03/02/2026 18:30", "day"), ("18:30", "day")]
)
def test_a_time_that_could_be_several_is_not_guessed(tmp_path, text, cause):
    with pytest.raises(UnclearTime, match=cause):
        read(tmp_path, text)


def test_work_with_an_unclear_time_is_graded_and_flagged(new_course):
    course = new_course()
    course.hand_in("ann", {f"{LESSON}.ipynb": Notebook.solved(), "timestamp.txt": b"03/02/2026 18:30"})
    assert "counts as no time" in course.main("grade", LESSON, "--jobs", 1)
    assert course.scores() == {"ann": full_marks()}
