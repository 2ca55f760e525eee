import io
import json
import os
import time
import tracemalloc
import unicodedata
from datetime import datetime
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from nbgrader.api import Base, Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import NullPool, create_engine

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms import intake
from helpers.classroom.lms.download import MAX_STUDENT_FILES
from helpers.classroom.lms.intake import collect
from helpers.classroom.submissions.dates import oldest_first, read_dates
from helpers.classroom.submissions.files import MAX_FILE_BYTES, files_in
from helpers.course import CourseError

LESSON = "03_distances"
NOTEBOOK = f"{LESSON}.ipynb"
MARCH, APRIL, MAY = ((2026, month, 2, 10, 0, 0) for month in (3, 4, 5))


def zipped(files, date=MARCH):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name, date), content, ZIP_DEFLATED)
    return buffer.getvalue()


class Course:
    def __init__(self, tmp_path):
        self.root = tmp_path / "Stats [A]"
        self.root.mkdir()
        self.download = tmp_path / "download.zip"
        self.coursedir = CourseDirectory(root=str(self.root))
        # Left to itself, nbgrader starts alembic for each new gradebook.
        Base.metadata.create_all(create_engine(self.coursedir.db_url, poolclass=NullPool))

    def take(self, files, date=MARCH, lesson=LESSON):
        self.download.write_bytes(files if isinstance(files, bytes) else zipped(files, date))
        return collect(self.download, AssignmentFolders(lesson, self.coursedir))

    def gradebook(self):
        return Gradebook(self.coursedir.db_url)

    def folder(self, student):
        return self.root / "submitted" / student / LESSON

    def files(self, student):
        return {path.name: path.read_text() for path in self.folder(student).iterdir() if path.is_file()}

    def newest(self, student):
        dated = sorted((path.stat().st_mtime, path.read_text()) for path in self.folder(student).glob("*.ipynb"))
        assert len({date for date, _ in dated}) == len(dated)
        return dated[-1][1]

    def submitted_at(self, student):
        return self.coursedir.get_existing_timestamp(str(self.folder(student)))

    def snapshot(self):
        files = [path for path in self.root.rglob("*") if path.is_file()]
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def blackboard(user, day, file=NOTEBOOK):
    return f"Lesson_3_{user}_attempt_2026-03-{day:02}-10-00-00_{file}"


def brightspace(user, name, time="Mar 2, 2026 926 PM"):
    return f"{user}-77 - {name} - {time}"


def moodle(name, participant):
    return f"{name}_{participant}_assignsubmission_file/{NOTEBOOK}"


LAYOUTS = {
    "canvas": {
        f"onesample_101_9001_{NOTEBOOK}": "onesample_101",
        f"twosampleélève_102_9002_{NOTEBOOK}": "twosampleeleve_102",
    },
    "canvas in any script": {
        f"शर्माप्रिया_13_503_{NOTEBOOK}": "शर्माप्रिया_13",
        f"สมศักดิ์ใจดี_14_504_{NOTEBOOK}": "สมศักดิ์ใจดี_14",
        f"20261234_6_505_{NOTEBOOK}": "20261234_6",
        f"anon_aB3de_506_{NOTEBOOK}": "student_anon_aB3de",
        f"_8_507_{NOTEBOOK}": "student_8",
    },
    "brightspace": {
        f"{brightspace(1001, 'Sample One')}/{NOTEBOOK}": "Sample_One_1001",
        f"{brightspace(1002, 'Sample One')} - {NOTEBOOK}": "Sample_One_1002",
        f"1003-77 - N0012345 - Anne-Marie Sample- 2 March 2026 2126 - {NOTEBOOK}": "N0012345",
    },
    "dotted folders": {f".sample1/{NOTEBOOK}": "sample1", f"sample2/{NOTEBOOK}": "sample2"},
    "moodle": {
        moodle("Sample One", 11): "Sample_One",
        f"Sample Élève Two_12_assignsubmission_file_/{NOTEBOOK}": "Sample_Eleve_Two",
    },
    "moodle flat": {
        f"Sample One_11_assignsubmission_file_{NOTEBOOK}": "Sample_One",
        f"样本 二_12_assignsubmission_file_{NOTEBOOK}": "样本_二",
    },
    "blackboard": {blackboard("sample1", 2): "sample1", blackboard("other_sample", 2): "other_sample"},
    "folders": {f"sample.one/{NOTEBOOK}": "sample.one", f"Sample [Two]*/work/{NOTEBOOK}": "Sample_Two"},
    "one folder": {f"sample1/{NOTEBOOK}": "sample1"},
    "one exchange folder": {f"sample1/{LESSON}/{NOTEBOOK}": "sample1"},
    "one moodle folder": {moodle("Sample One", 11): "Sample_One"},
}


@pytest.mark.parametrize("wrapper", ["", "Week 3/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reaches_submitted_and_a_second_run_changes_nothing(course, layout, wrapper):
    owners = LAYOUTS[layout]
    files = {wrapper + name: f"work of {position}" for position, name in enumerate(owners)}
    files |= {"__MACOSX/._x.ipynb": "", f"{wrapper}.ipynb_checkpoints/x.ipynb": "", ".DS_Store": ""}
    result = course.take(files)
    assert (result.students, result.notices) == (sorted(owners.values()), [])
    for position, student in enumerate(owners.values()):
        assert course.files(student)[NOTEBOOK] == f"work of {position}"
        handed_in = datetime(2026, 3, 2, 21, 26) if layout == "brightspace" else datetime(*MARCH)
        assert (course.folder(student) / NOTEBOOK).stat().st_mtime == handed_in.timestamp()
        assert (course.submitted_at(student) is not None) == (layout in ("blackboard", "brightspace"))
    before = course.snapshot()
    assert course.take(files) == result
    assert course.take(files, date=APRIL) == result
    assert course.snapshot() == before


def test_loose_notebooks_are_named_after_their_students(course):
    names = ["sample1.ipynb", "sample1 (1).ipynb", f"sample_2026_{NOTEBOOK}", "sample3.IPYNB.json", NOTEBOOK]
    result = course.take({name: name for name in names})
    assert result.students == ["sample1", "sample3", "sample_2026"]
    assert set(course.files("sample1")) == set(names[:2])
    assert [notice.file for notice in result.notices] == [NOTEBOOK]


def test_a_folder_is_read_like_a_zip(course, tmp_path):
    notebook = tmp_path / "unzipped" / unicodedata.normalize("NFD", moodle("Sample Élève Two", 12))
    notebook.parent.mkdir(parents=True)
    notebook.write_text("work")
    os.utime(notebook, (1e9, 1e9))
    notebook.with_name("link.ipynb").symlink_to(notebook)
    result = collect(tmp_path / "unzipped", AssignmentFolders(LESSON, course.coursedir))
    assert course.files("Sample_Eleve_Two") == {NOTEBOOK: "work"}
    assert (course.folder("Sample_Eleve_Two") / NOTEBOOK).stat().st_mtime == 1e9
    assert ["link" in notice.cause for notice in result.notices] == [True]


@pytest.mark.parametrize(("form", "encoding"), [("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp437")])
def test_names_in_a_zip_that_does_not_state_its_encoding(course, form, encoding):
    name = unicodedata.normalize(form, "Sample Élève").encode(encoding)
    placeholder = "x" * len(name)
    course.take(zipped({moodle(placeholder, 12): "work"}).replace(placeholder.encode(), name))
    with course.gradebook() as gradebook:
        student = gradebook.find_student("Sample_Eleve")
        assert (student.first_name, student.last_name) == ("Sample", "Élève")


def test_backslashes_separate_folders(course):
    assert course.take({f"sample{n}\\{NOTEBOOK}": "work" for n in (1, 2)}).students == ["sample1", "sample2"]


def test_a_students_own_zip_is_opened(course):
    own = zipped({f"work/{NOTEBOOK}": "work", "__MACOSX/._x": "", "timestamp.txt": "2020-01-01", "../x": ""})
    result = course.take({"onesample_101_9001_work.zip": own, "twosample_102_9002_cut.zip": "PK"})
    assert course.files("onesample_101") == {NOTEBOOK: "work", "handed in timestamp.txt": "2020-01-01"}
    assert course.files("twosample_102") == {"cut.zip": "PK"}
    assert [(notice.file, notice.student) for notice in result.notices] == [
        ("onesample_101_9001_work.zip/../x", "onesample_101"),
        ("twosample_102_9002_cut.zip", "twosample_102"),
    ]


def test_files_keep_their_place_beside_the_notebook(course):
    files = {f"work/{NOTEBOOK}": "work", "work/own/__init__.py": "", "work/data/x.csv": "1", "notes.txt": ""}
    course.take({"sample1.zip": zipped(files, APRIL)})
    again = {"sample1.zip": zipped(files | {"work/data/x.csv": "2", "work/more/__init__.py": ""}, MARCH)}
    course.take(again)
    course.take(again)
    folder = course.folder("sample1")
    assert {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*.*")} == {
        NOTEBOOK: "work",
        "own/__init__.py": "",
        "more/__init__.py": "",
        "data/x.csv": "2",
        "data/x (earlier 1).csv": "1",
        "notes.txt": "",
    }


def test_files_that_fit_no_pattern_are_listed(course):
    result = course.take({f"onesample_101_9001_{NOTEBOOK}": "work", "notes.ipynb": "", "index.html": ""})
    assert result.students == ["onesample_101"]
    assert [notice.file for notice in result.notices] == ["notes.ipynb", "index.html"]


def test_canvas_late_mark_is_listed_and_gives_no_time(course):
    result = course.take({f"onesample_LATE_101_9001_{NOTEBOOK}": "work", "twosample_102_text.html": "text"})
    assert result.students == ["onesample_101", "twosample_102"]
    assert [(p.student, "LATE" in p.cause) for p in result.notices] == [("onesample_101", True)]
    assert course.submitted_at("onesample_101") is None


def test_canvas_students_are_known_by_their_id(course):
    with course.gradebook() as gradebook:
        gradebook.add_student("hub-login", first_name="Sample", last_name="One", lms_user_id="101")
    first = course.take({f"sample_{user}_9{user}_{NOTEBOOK}": "work" for user in (101, 102, 103)})
    renamed = course.take({f"renamed_{user}_8{user}_x.ipynb": "" for user in (101, 102, 103)}, lesson="04")
    assert first.students == renamed.students == ["hub-login", "sample_102", "sample_103"]
    with course.gradebook() as gradebook:
        assert gradebook.find_student("hub-login").last_name == "One"
        assert gradebook.find_student("sample_102").lms_user_id == "102"


def test_moodle_students_keep_their_id_when_the_participant_id_changes(course):
    course.take({moodle("Sample One", 11): "1", moodle("Sample Two", 12): "2"}, lesson="02_shape")
    result = course.take({moodle("Sample One", 12): "1", moodle("Sample Two", 25): "2"})
    assert result.students == ["Sample_One", "Sample_Two"]
    assert course.newest("Sample_One") == "1"


def test_moodle_namesakes_stay_apart_also_when_one_hands_in_later(course):
    course.take({moodle("Sample Twin", 12): "first"})
    result = course.take({moodle("Sample Twin", 11): "second", moodle("Sample Twin", 12): "first"})
    assert {student: course.files(student) for student in result.students} == {
        "Sample_Twin": {NOTEBOOK: "first"},
        "Sample_Twin_11": {NOTEBOOK: "second"},
    }
    both = course.take({moodle("Sample Twin", 21): "", moodle("Sample Twin", 22): ""}, lesson="04")
    assert both.students == ["Sample_Twin_21", "Sample_Twin_22"]


def test_names_that_fold_to_one_id_stay_apart(course):
    result = course.take({f"{name}/{NOTEBOOK}": name for name in ("Sämple", "Sample", "sample", "=1+1", "nul")})
    assert len({student.casefold() for student in result.students}) == 5
    assert {"Sample", "1_1", "_nul"} < set(result.students)
    (student,) = course.take({f"Sämple/{NOTEBOOK}": ""}, lesson="04").students
    assert course.newest(student) == "Sämple"


def test_blackboard_user_names_with_an_underscore_stay_the_same_in_a_download_of_one(course):
    course.take({blackboard("sample1", 2): "", blackboard("other_sample", 2): ""})
    assert course.take({blackboard("other_sample", 3): "again"}).students == ["other_sample"]


@pytest.mark.parametrize(
    ("title", "users", "in_doubt"),
    [
        ("Lab 1", ["jane_doe"], True),
        ("Lab_1", ["jane_doe"], True),
        ("Lab 1", ["jdoe"], False),
        ("Lab_part 2", ["jdoe"], False),
        (LESSON, ["jane_doe"], False),
        ("Lab 1", ["jane_doe", "john_roe"], False),
        ("Week_one", ["jdoe", "jroe"], True),
    ],
)
def test_a_blackboard_title_is_told_from_the_user_name_or_the_doubt_is_listed(course, title, users, in_doubt):
    result = course.take({blackboard(user, 2).replace("Lesson_3", title): "" for user in users})
    assert result.students == users
    assert ["It may be" in notice.cause for notice in result.notices] == [True] * in_doubt


@pytest.mark.parametrize(
    ("first", "last", "at"),
    [
        ("Mar 1, 2026 926 PM", "Mar 2, 2026 1005 AM", (3, 2, 10, 5)),
        ("Mar 31, 2026 1159 PM", "Apr 1, 2026 1205 AM", (4, 1, 0, 5)),
        ("2 March 2026 0905", "2 March 2026 2026", (3, 2, 20, 26)),
        ("Mar 2, 2026 9_26 AM", "March 2, 2026 12_01\u202fPM", (3, 2, 12, 1)),
        ("2026-03-01 0905", "2026-03-02 0805", (3, 2, 8, 5)),
    ],
)
def test_the_last_brightspace_attempt_counts(course, first, last, at):
    files = {f"{brightspace(1001, 'Sample One', time)}/{NOTEBOOK}": time for time in (last, first)}
    result = course.take(files | {"index.html": ""})
    assert result.students == ["Sample_One_1001"]
    assert course.newest("Sample_One_1001") == last
    assert course.submitted_at("Sample_One_1001") == datetime(*time.gmtime(datetime(2026, *at).timestamp())[:6])
    assert result.notices == []


@pytest.mark.parametrize("when", ["2 févr. 2026 21 h 26", "02-03-2026 2126"])
def test_a_brightspace_time_that_cannot_be_read_for_certain_is_listed(course, when):
    result = course.take({f"{brightspace(1001, 'Sample One', when)}/{NOTEBOOK}": "work"})
    assert [(p.student, "cannot be read" in p.cause) for p in result.notices] == [("Sample_One_1001", True)]
    assert course.submitted_at("Sample_One_1001") is None


@pytest.mark.parametrize(
    ("file", "key", "student"),
    [
        (moodle("प्रिया शर्मा", 11), "moodle:11", "प_र_य_शर_म"),
        (f"शर्मा_13_503_{NOTEBOOK}", "plain:शर्मा_13_503", "शर_म__13_503"),
        (f"20261234_6_505_{NOTEBOOK}", "canvas:20261234", "student_20261234"),
        (blackboard("jane_doe", 2), "blackboard:doe", "doe"),
        (
            f"{brightspace(1001, 'Ann Lee')}/{NOTEBOOK}",
            "plain:1001-77 - Ann Lee - Mar 2, 2026 926 PM",
            "1001-77_-_Ann_Lee_-_Mar_2_2026_926_PM",
        ),
    ],
)
def test_a_student_taken_in_by_version_1_0_keeps_their_folder(course, file, key, student):
    (course.root / "intake").mkdir()
    (course.root / "intake" / f"{LESSON}.json").write_text(json.dumps({key: {"late": False, "student": student}}))
    with course.gradebook() as gradebook:
        gradebook.add_student(student)
    assert course.take({file: "work"}).students == [student]
    assert course.take({file.replace("_11_", "_21_").replace("_503_", "_603_"): ""}, lesson="04").students == [student]


@pytest.mark.parametrize("date", [MARCH, APRIL, MAY])
def test_a_resubmission_is_the_newest_whatever_its_date(course, date):
    name = moodle("Sample One", 11)
    course.take({name: "first"}, APRIL)
    result = course.take({name: "second"}, date)
    assert len(result.notices) == (date == MARCH)
    assert course.files("Sample_One") == {NOTEBOOK: "second", f"{LESSON} (earlier 1).ipynb": "first"}
    assert course.newest("Sample_One") == "second"
    before = course.snapshot()
    course.take({name: "first"}, APRIL)
    course.take({name: "second"}, date)
    assert course.snapshot() == before


@pytest.mark.parametrize("second_name", ["a.ipynb", "a-1.ipynb"])
@pytest.mark.parametrize("backwards", [False, True])
def test_the_order_of_handing_in_outlasts_a_copy_that_loses_the_dates(course, second_name, backwards):
    course.take({"onesample_101_1_a.ipynb": "first"}, MARCH)
    course.take({f"onesample_101_2_{second_name}": "second"}, APRIL)
    folders = AssignmentFolders(LESSON, course.coursedir)
    files = files_in(folders.submitted("onesample_101"))
    for date, file in enumerate(sorted(files, reverse=backwards)):
        os.utime(files[file], (2e9 + date, 2e9 + date))
    course.take({f"onesample_101_2_{second_name}": "second"}, APRIL)
    order = oldest_first(files, read_dates(folders.dates("onesample_101")))
    assert [files[file].read_text() for file in order] == ["first", "second"]


def test_a_student_can_go_back_to_an_earlier_version(course):
    for content, date in [("first", MARCH), ("second", APRIL), ("first", MAY)]:
        course.take({moodle("Sample One", 11): content}, date)
    assert course.newest("Sample_One") == course.files("Sample_One")[NOTEBOOK] == "first"
    assert "second" in course.files("Sample_One").values()


def test_the_later_canvas_upload_is_the_newest(course):
    course.take({"onesample_101_10000_a.ipynb": "second", "onesample_101_9999_b.ipynb": "first"})
    assert course.newest("onesample_101") == "second"


def test_the_last_blackboard_attempt_with_a_notebook_gives_the_time(course):
    last = {blackboard("sample1", 5): "second"}
    course.take(last)
    course.take(last | {blackboard("sample1", 2): "first", blackboard("sample1", 9, "notes.pdf"): "pdf"})
    assert course.newest("sample1") == course.files("sample1")[NOTEBOOK] == "second"
    assert "first" in course.files("sample1").values()
    assert course.submitted_at("sample1") == datetime(*time.gmtime(datetime(2026, 3, 5, 10).timestamp())[:6])


def test_lateness_that_hangs_on_the_time_zone_is_listed(course):
    with course.gradebook() as gradebook:
        gradebook.add_assignment(LESSON, duedate=datetime(2026, 3, 5, 9).astimezone())
    result = course.take({blackboard(f"sample{day}", day): "work" for day in (4, 5, 9)})
    assert [notice.student for notice in result.notices] == ["sample5"]


def test_an_exchange_folder_keeps_its_time_and_its_other_lessons_are_left(course):
    with course.gradebook() as gradebook:
        gradebook.add_assignment("02_shape")
    result = course.take(
        {
            f"submitted/sample1/{LESSON}/{NOTEBOOK}": "work",
            f"submitted/sample1/{LESSON}/timestamp.txt": "2026-03-01 08:00:00.000000 UTC",
            "submitted/sample1/02_shape/timestamp.txt": "2026-02-01 08:00:00.000000 UTC",
            f"submitted/sample2/{LESSON}/timestamp.txt": "not a time",
        }
    )
    assert course.submitted_at("sample1") == datetime(2026, 3, 1, 8)
    assert course.submitted_at("sample2") is None
    other_lesson, unread = result.notices
    assert other_lesson.file == "submitted/sample1/02_shape/timestamp.txt"
    assert unread.student == "sample2" and "which is not a time" in unread.cause


def test_paths_that_leave_the_folder_are_refused(course, tmp_path):
    outside = ["../x.ipynb", "sample2/../../../../x.ipynb", str(tmp_path / "x.ipynb"), "C:/x.ipynb"]
    result = course.take({f"sample1/{NOTEBOOK}": "work"} | dict.fromkeys(outside, "outside"))
    assert result.students == ["sample1"]
    assert ["leaves the folder" in notice.cause for notice in result.notices] == [True] * 4
    assert not list(tmp_path.rglob("x.ipynb"))


def test_oversize_files_are_refused_unread(course):
    own = zipped({NOTEBOOK: bytes(MAX_FILE_BYTES + 1)})
    download = zipped({"sample1.ipynb": "work", "sample2.zip": own, "sample3.ipynb": bytes(MAX_FILE_BYTES)})
    tracemalloc.start()
    result = course.take(download)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MAX_FILE_BYTES / 5
    assert [(p.student, "larger than" in p.cause) for p in result.notices] == [("sample2", True)]
    assert (course.files("sample1"), course.files("sample2")) == ({"sample1.ipynb": "work"}, {})
    assert (course.folder("sample3") / "sample3.ipynb").stat().st_size == MAX_FILE_BYTES


def test_a_flood_of_files_does_not_crowd_out_the_notebook(course):
    own = zipped({f"venv/{n}.py": "" for n in range(MAX_STUDENT_FILES + 5)} | {NOTEBOOK: "work"})
    (notice,) = course.take({"sample1.zip": own}).notices
    assert "with 5 more" in notice.cause
    assert course.files("sample1")[NOTEBOOK] == "work"


def test_unpacking_stops_at_the_limit_for_a_download(course, monkeypatch):
    monkeypatch.setattr(intake, "MAX_ZIP_BYTES", 5)
    result = course.take({"sample1.ipynb": "long work", "sample2.ipynb": "work"})
    assert [notice.student for notice in result.notices] == ["sample2"]
    assert course.files("sample1") == {"sample1.ipynb": "long work"}


def test_a_member_that_cannot_be_read_does_not_stop_the_rest(course):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("sample1.ipynb", "intact")
        archive.writestr("sample2.ipynb", "unusual", ZIP_BZIP2)
        archive.writestr("sample3.ipynb", "work")
    result = course.take(buffer.getvalue().replace(b"intact", b"broken"))
    assert [notice.student for notice in result.notices] == ["sample1", "sample2"]
    assert [course.files(student) for student in result.students] == [{}, {}, {"sample3.ipynb": "work"}]


def test_a_download_that_cannot_be_used_names_the_cause(course):
    with pytest.raises(CourseError, match="no zip or folder"):
        collect(course.download, AssignmentFolders(LESSON, course.coursedir))
    with pytest.raises(CourseError, match="not a complete zip"):
        course.take(zipped({"sample1.ipynb": "work"})[:-30])
    with pytest.raises(CourseError, match="no files"):
        course.take({})
    with pytest.raises(CourseError, match="the course itself"):
        collect(course.root, AssignmentFolders(LESSON, course.coursedir))
