"""What is particular to Moodle's groups and languages, and to Brightspace."""

import pytest

from tests.classroom.gradebooks import LESSON, marked_course, parse  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

ENGLISH = "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,Last modified (grade)\n"
RUSSIAN = "Идентификатор,Полное имя,Статус,Группа,Оценка,Максимальная оценка,Оценка может быть изменена,Изменение\n"
TEAMS = f"""{ENGLISH}\
Participant 7,Ann Lee,Submitted,Team B,,10.00,Yes,-
Participant 8,Bo Ray,Submitted,R&D: team_A,,10.00,Yes,-
Participant 9,Cy Orr,Submitted,R&D: team_A,,10.00,Yes,-
Participant 10,Di Poe,Submitted,Default group,,10.00,Yes,-
Participant 11,Ed Fox,No submission,Team C,,10.00,Yes,-
"""
ITEM = "Lesson 3: Distances Points Grade <Numeric MaxPoints:10 Weight:5 Category:Labs>"
BRIGHTSPACE = f"""\
OrgDefinedId,Username,Last Name,First Name,Essay Text Grade <Text>,{ITEM},End-of-Line Indicator
#0026001,#u1,Lee,Ann,Good,,#
#0026002,#u2,Müller,Bo,,3,#
#0026003,#u3,Orr,Cy,,,#
"""


def in_moodle(course, points, lesson=LESSON):
    course.hand_in((f"{sender}_assignsubmission_file_a.ipynb" for sender in points), lesson)
    for sender, score in points.items():
        course.grade(sender.rsplit("_", 1)[0].replace(" ", "_"), score, lesson=lesson)


def in_brightspace(course, points):
    course.hand_in(f"{n}-77 - {name} - Mar 2, 2026 926 PM - a.ipynb" for n, name in enumerate(points, 26001))
    for n, (name, score) in enumerate(points.items(), 26001):
        course.grade(f"{name.replace(' ', '_').replace('ü', 'u')}_{n}", score)


@pytest.fixture
def teams(course):
    in_moodle(course, {"RD team A_7": 8, "Team B_8": 7, "Default group": 1, "Team X_11": 2})
    return course


def test_each_member_of_a_moodle_group_gets_their_own_groups_score(teams):
    assert teams.column("Grade", into=TEAMS) == ["7", "8", "8", "1", ""]
    assert "matched to no row (1): Team_X" in teams.said
    in_russian = TEAMS.replace(ENGLISH, RUSSIAN).replace("Participant ", "Участник")
    assert teams.column("Оценка", "--column", "Оценка", into=in_russian) == ["7", "8", "8", "1", ""]


def test_a_groups_id_is_never_taken_for_a_participants(teams):
    renamed = TEAMS.replace("Team", "New team").replace("R&D", "New").replace("Default", "New")
    assert "none of its participants or groups" in teams.refusal(into=renamed)
    assert "none of its participants or groups" in teams.refusal(into=renamed.replace(",Group,", ",Notes,"))


def test_groups_that_handed_in_two_lessons_need_the_lesson_named(teams):
    in_moodle(teams, {"Team B_8": 3}, "02_shape")
    assert "--lesson" in teams.refusal(into=TEAMS)
    assert teams.column("Grade", "--lesson", "02_shape", into=TEAMS)[0] == "3"


def test_a_download_with_a_copy_for_each_group_member_goes_by_participant(course):
    in_moodle(course, {"Team B-Ann Lee_7": 7, "RD team A-Bo Ray_8": 8})
    assert course.column("Grade", into=TEAMS)[:3] == ["7", "8", ""]


@pytest.mark.parametrize("names", ["Full name", "Notes"])
def test_blind_marking_goes_by_participant_before_and_after_names_are_revealed(course, names):
    course.hand_in(f"Participant_{n}_assignsubmission_file_a.ipynb" for n in (7, 8))
    course.grade("Participant_8", 5)
    sheet = TEAMS.replace(",Group,", ",Other,").replace("Full name", names)
    assert course.column("Grade", into=sheet)[:2] == ["", "5"]


def test_a_grade_that_moodle_will_not_change_is_left_and_listed(teams):
    sheet = TEAMS.replace("Team B,,10.00,Yes", "Team B,2.00,10.00,No")
    assert teams.column("Grade", into=sheet)[:2] == ["2.00", "8"]
    assert "Moodle will skip it (1): Ann Lee (7): earned 7" in teams.said
    assert "replaced" not in teams.said and "3 of 5 rows filled" in teams.said


def test_a_russian_worksheet_in_its_own_code_page(course):
    in_moodle(course, {"Иван Петров_7": 7, "Юлия Щербакова_8": 8})
    course.grade("exchange", 6, first_name="Олег", last_name="Чехов")
    people = [("Иван Петров", "Да"), ("Юлия Щербакова", "Нет"), ("Олег Чехов", "Да")]
    rows = "".join(f'Участник{n},{name},Отправлено,,,"10,00",{can},-\n' for n, (name, can) in enumerate(people, 7))
    sheet = (RUSSIAN + rows).encode("cp1251")
    assert '"Оценка", "Максимальная оценка"' in course.refusal(into=sheet)
    written = parse(course.export("--column", "Оценка", into=sheet).decode("cp1251"))
    assert [(row[1], row[4]) for row in written[1:]] == [
        ("Иван Петров", "7"),
        ("Юлия Щербакова", ""),
        ("Олег Чехов", "6"),
    ]
    assert "skip it (1): Юлия Щербакова" in course.said


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_brightspace_is_filled_by_name(course, encoding):
    in_brightspace(course, {"Bo Müller": 8, "Ann Lee": 6.5})
    filled = BRIGHTSPACE.replace("Good,,", "Good,6.5,").replace(",3,", ",8,")
    assert course.export(into=BRIGHTSPACE.encode(encoding)).decode(encoding) == filled
    assert "Bo Müller (u2): 3 to 8" in course.said
    assert "out of 100" in course.refusal(into=BRIGHTSPACE.replace("MaxPoints:10", "MaxPoints:100"))


def test_brightspace_namesakes_are_listed_until_the_instructor_tells_them_apart(course):
    in_brightspace(course, {"Ann Lee": 1, "Cy Orr": 2})
    sheet = BRIGHTSPACE.replace("Müller,Bo", "Lee,Ann")
    assert course.column(ITEM, into=sheet) == ["", "3", "2"]
    assert "matched to no row (1): Ann_Lee_26001" in course.said
    course.grade("Ann_Lee_26001", 1, lms_user_id="0026002")
    assert course.column(ITEM, into=sheet) == ["", "1", "2"]


def test_brightspace_without_names_takes_only_a_user_name_that_can_be_no_one_elses(course):
    in_brightspace(course, {"Ann Lee": 1, "Bo Ray": 2, "Cy Orr": 3, "Cal Orr": 4})
    users = ["alee", "bray", "bray2", "corr", "cal.orr7"]
    sheet = f"Username,{ITEM},End-of-Line Indicator\n" + "".join(f"#{user},,#\n" for user in users)
    assert course.column(ITEM, into=sheet) == ["1", "", "", "", ""]
    assert "so check (1): alee: Ann_Lee_26001" in course.said
    assert "Last Name and First Name" in course.refusal(into=sheet.replace("alee", "u1"))


def test_brightspace_gains_a_column_before_its_last(course):
    course.grade("U2", 4, lesson="02_shape")
    course.grade("26003", 5, lesson="02_shape")
    headings, *rows = parse(course.export(into=BRIGHTSPACE).decode())
    assert headings[-2:] == ["02_shape Points Grade <Numeric MaxPoints:10>", "End-of-Line Indicator"]
    assert [row[-3:] for row in rows] == [["", "", "#"], ["3", "4", "#"], ["", "5", "#"]]
    assert "other columns back" in course.said


def test_the_name_in_the_download_counts_whatever_the_gradebook_calls_the_student(course):
    in_brightspace(course, {"Ann Lee": 1})
    course.grade("Ann_Lee_26001", 1, first_name="Annie", last_name="L.")
    assert course.column(ITEM, into=BRIGHTSPACE)[0] == "1"
