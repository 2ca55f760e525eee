"""Run a notebook in a real kernel, with live widgets, in a learner's folder."""

import nbformat
from nbclient import NotebookClient

from helpers.course import notebook_path


def client_for(folder, lesson):
    path = notebook_path(folder, lesson)
    return NotebookClient(
        nbformat.read(path, as_version=4),
        allow_errors=True,
        timeout=300,
        resources={"metadata": {"path": str(path.parent)}},
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
    )


def complaints(notebook):
    """By cell id, the name of each error, and the text of each warning."""
    return {
        cell.id: output.get("ename") or output.text
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error" or output.get("name") == "stderr"
    }
