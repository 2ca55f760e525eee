"""Where a plan's files go, relative to the course folder."""

from pathlib import Path

from helpers.plans.plan import Plan

TO_POST, PRIVATE = Path("to_post"), Path("private")
# Where the page has the instructor save the LMS's files, and find those to upload.
DOWNLOADS, UPLOADS = Path("downloads"), Path("uploads")


def posted_files(plan: Plan) -> dict[str, Path]:
    """By name, the file that students get, numbered in the order of posting."""
    return {
        name: TO_POST / f"{number:02}_{name}.{'html' if name in plan.lectures else 'ipynb'}"
        for number, name in enumerate(plan.posted, 1)
    }


def full_deck(lecture: str) -> Path:
    return PRIVATE / f"{lecture}.html"


def solved_copy(assignment: str) -> Path:
    return PRIVATE / f"{assignment}_key.ipynb"


def exam_paper(exam: str) -> Path:
    return PRIVATE / f"{exam}.pdf"
