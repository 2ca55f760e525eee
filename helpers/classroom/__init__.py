"""The instructor's side, on nbgrader: build, intake, grade, feedback, export."""
