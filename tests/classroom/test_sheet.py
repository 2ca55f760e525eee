"""Reading a CSV file that has been through a spreadsheet."""

import pytest

from helpers.classroom.lms.senders import read_lms_sheet
from helpers.classroom.marking.rows import doubts, filled_rows
from helpers.classroom.marking.sheets import open_sheet


@pytest.fixture
def saved(tmp_path):
    def write(lines, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_text("".join(f"{line}\n" for line in lines), encoding)
        return tmp_path / "sheet.csv"

    return write


@pytest.mark.parametrize("text", ["(x−a)÷b", "±×÷§¶" * 40, "σ≠μ ✓", "encoding=cp1252 é", "Ünal"])
def test_utf_8_without_a_mark_is_read_as_utf_8(saved, text):
    assert open_sheet(saved(["Key,Comment", f"k1,{text}"])).body == [["k1", text]]
    assert read_lms_sheet(saved(["Student,ID", f"{text},1"]))[1].body == [[text, "1"]]


@pytest.mark.parametrize("titles", [[], ["Stats 101,,,", "Exported,2026-01-05,,", ",,,"]])
@pytest.mark.parametrize("above", [0, 2, 3, 4])
def test_headings_sorted_among_an_lms_sheets_rows_go_back_on_top(saved, titles, above):
    headings = "Student,ID,Section,hw (7)"
    rows = ["    Points Possible,,,5", "Ann,1,A,", "Bo,2,A,3", "Zoe,3,B,"]
    _, sheet = read_lms_sheet(saved([*titles, *rows[:above], headings, *rows[above:]]))
    assert [",".join(row) for row in sheet.body] == rows
    assert sheet.to_bytes().decode().splitlines() == [*titles, headings, *rows]


@pytest.mark.parametrize(
    ("keys", "marks", "is_doubted"),
    [
        ("abcdefghijkl", "000011112222", True),
        ("abcdefghijkl", "222211110000", True),
        ("dgjlabefchik", "000011112222", False),  # Sorted whole.
        ("abcdefghijkl", "012001221012", False),
        ("abcdefghijkl", "022222222222", False),  # As chance often has it.
    ],
)
def test_marks_that_were_sorted_on_their_own_are_doubted(saved, keys, marks, is_doubted):
    rows = [f"{key},someone,{mark}," for key, mark in zip(keys, marks, strict=True)]
    sheet = open_sheet(saved(["Key,Student,Point 1 of why (0 to 2): all,Comment", *rows]))
    assert any("are in order" in warning for warning in doubts(sheet, [*filled_rows(sheet)])) == is_doubted
