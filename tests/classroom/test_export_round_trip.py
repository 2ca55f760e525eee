import csv
from zipfile import ZipFile

from tests.classroom.courses import LESSON, Notebook, full_marks


def test_from_a_moodle_zip_to_a_filled_worksheet(new_course):
    course = new_course()
    with course.gradebook() as gradebook:
        maximum = gradebook.find_assignment(LESSON).max_score
    for_code = f"{sum(filter(None, full_marks().values())):g}"
    names = {11: "Sample Élève One", 12: "Sample Twin", 13: "Sample Twin", 14: "=1+1"}
    with (course.root / "worksheet.csv").open("w", newline="", encoding="utf-8") as file:
        worksheet = csv.writer(file)
        worksheet.writerow(["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"])
        worksheet.writerows([f"Participant {number}", name, "", maximum, "-"] for number, name in names.items())

    handed_in = [Notebook.solved(), Notebook.blank(), Notebook.solved(), b"%PDF-1.7"]
    with ZipFile(course.root / "download.zip", "w") as download:
        for (number, name), work in zip(names.items(), handed_in, strict=True):
            download.writestr(f"{name}_{number}_assignsubmission_file/{LESSON}.ipynb", bytes(work))

    course.grade("--from", "download.zip")
    said = course.run("scaling-course", "export", "--into", "worksheet.csv", "--to", "upload.csv")

    with (course.root / "upload.csv").open(newline="", encoding="utf-8") as file:
        assert [row["Grade"] for row in csv.DictReader(file)] == [for_code, "0", for_code, ""]
    assert "not graded (1): 1_1" in said
    assert "still unmarked (2): Sample_Eleve_One, Sample_Twin_13" in said
