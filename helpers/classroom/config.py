"""What a course folder's nbgrader_config.py sets, for nbgrader's commands and formgrader."""

import os

from traitlets.config import Application, Config

OURS = "helpers.classroom.preprocessors"
CONVERTERS = "helpers.classroom.converters"


def configure(c: Config) -> None:
    c.CourseDirectory.course_id = "scaling"
    c.CourseDirectory.solution_directory = "solutions"
    # Mark schemes stand in the questions, which are locked cells and not task cells.
    c.ClearMarkScheme.enforce_metadata = False

    c.GenerateAssignment.exporter_class = f"{CONVERTERS}.GenerateAssignmentExporter"
    # On the exporter, so that it still runs where an instructor sets the converter's own list.
    c.GenerateAssignment.NotebookExporter.preprocessors = [
        "helpers.learner.run_all.tag_for_release"
    ]

    c.Autograde.exporter_class = f"{CONVERTERS}.AutogradeExporter"
    c.Autograde.sanitize_preprocessors = [f"{OURS}.RebuildFromMaster"]
    c.Autograde.autograde_preprocessors = [
        f"{OURS}.ExecuteConfined",
        "nbgrader.preprocessors.IgnorePattern",
        "nbgrader.preprocessors.LimitOutput",
        f"{OURS}.SaveGrades",
    ]

    c.HTMLExporter.preprocessors = [f"{OURS}.EscapeNames"]

    c.GenerateFeedback.exporter_class = f"{CONVERTERS}.GenerateFeedbackExporter"
    c.GenerateFeedback.preprocessors = [f"{OURS}.HideTests"]

    if Application.initialized() and (warning := warning_about(os.getcwd())):
        Application.instance().log.warning(warning)


def warning_about(root: str) -> str | None:
    if "[" not in root:
        return None
    return (
        f"nbgrader's own commands and formgrader's buttons find no notebooks under {root}, "
        "because they read [ ] in a path as a pattern. "
        "`scaling-course` works here; for those, rename the folder."
    )
