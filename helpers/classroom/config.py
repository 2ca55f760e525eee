"""What a course folder's nbgrader_config.py sets. It reaches nbgrader's commands and formgrader alike."""

from traitlets.config import Config

OURS = "helpers.classroom.preprocessors"


def configure(c: Config) -> None:
    c.CourseDirectory.course_id = "scaling"
    c.CourseDirectory.solution_directory = "solutions"
    # Mark schemes stand in the questions, which are locked cells and not task cells.
    c.ClearMarkScheme.enforce_metadata = False

    c.Autograde.pre_convert_hook = "helpers.classroom.converters.expect_every_notebook"
    c.Autograde.exporter_class = "helpers.classroom.converters.SubmissionReader"
    c.Autograde.sanitize_preprocessors = [f"{OURS}.RebuildFromMaster"]
    c.Autograde.autograde_preprocessors = [
        f"{OURS}.ExecuteConfined",
        "nbgrader.preprocessors.LimitOutput",
        f"{OURS}.SaveGrades",
    ]

    c.HTMLExporter.preprocessors = [f"{OURS}.EscapeNames"]

    c.GenerateFeedback.exporter_class = "helpers.classroom.reports.feedback.FeedbackPage"
    c.GenerateFeedback.preprocessors = [f"{OURS}.HideTests"]
