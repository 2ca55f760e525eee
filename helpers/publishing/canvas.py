"""An exam as a QTI 1.2 package, laid out as Canvas exports a quiz."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from markupsafe import Markup

from helpers.publishing.exam import Exam, Task
from helpers.publishing.lms import feedback_html, figure_name, fill


def files(exam: Exam, to: Path) -> dict[Path, bytes]:
    quiz_id = f"quiz_{exam.id}"
    tasks = (task for group in exam.groups for task in group.tasks)
    figures = {f"figures/{figure_name(task)}": task.png for task in tasks if task.png}
    values = {"exam": exam, "quiz_id": quiz_id}
    members = {
        "imsmanifest.xml": fill("canvas_manifest.xml", figures=figures, **values),
        f"{quiz_id}/{quiz_id}.xml": fill("canvas_quiz.xml", wrong_numbers=_wrong_numbers, **values),
        f"{quiz_id}/assessment_meta.xml": fill("canvas_settings.xml", **values),
        **figures,
    }
    with ZipFile(package := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            # A ZipInfo has a fixed date, so a rerun gives the same bytes.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return {to: package.getvalue()}


def _wrong_numbers(task: Task) -> Markup:
    """One comment for all wrong numbers, as Canvas gives full marks for any number with its own."""
    line = Markup("<p><strong>If you got {}:</strong></p>{}")
    return Markup().join(line.format(answer.text, feedback_html(answer)) for answer in task.wrong)
