"""Write a handout, and work on it as a student would."""

import base64
import io
import json
import re
import sys
from contextlib import chdir
from zipfile import ZipFile

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from helpers.classroom.authoring.handout import write_handout
from helpers.course import answer_cells, notebook_path, read_cells

NO_NETWORK = """
import sys
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo", "urllib.Request"), event
sys.addaudithook(refuse)"""


def hand_out(course, name, folder):
    path = folder / f"{name.replace('/', '-')}.ipynb"
    with chdir(course.root):
        assert write_handout(name, path) == 0
    return nbformat.read(path, as_version=4)


def carried(notebook):
    archive = ZipFile(io.BytesIO(base64.b64decode(re.findall(r'"([^"]{200,})"', notebook.cells[0].source)[0])))
    return {name: archive.read(name) for name in archive.namelist()}


def solve(notebook, course, name):
    answers = answer_cells(read_cells(notebook_path(course.root / "source", name)))
    for key, cell in answer_cells(notebook.cells).items():
        cell.source = re.sub(r".*(BEGIN|END) SOLUTION.*\n?", "", answers[key]["source"])
    return notebook


def execute(notebook, folder, *, before=(), after=(), python=sys.executable):
    """Run the notebook between two lists of cells, and return what each of `after` showed, as text."""
    extra = [[nbformat.v4.new_code_cell(code) for code in cells] for cells in ([NO_NETWORK, *before], after)]
    whole = nbformat.v4.new_notebook()
    whole.cells = [*extra[0], *notebook.cells, *extra[1]]
    manager = AsyncKernelManager()
    manager._kernel_spec = KernelSpec(argv=[python, "-m", "ipykernel_launcher", "-f", "{connection_file}"])
    NotebookClient(
        whole,
        km=manager,
        allow_errors=True,
        timeout=300,
        resources={"metadata": {"path": str(folder)}},
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
    ).execute(cleanup_kc=True)
    return [shown(cell) for cell in extra[1]]


def shown(cell):
    return "\n".join(o.get("text") or o.get("evalue") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)


def as_saved_by(editor, notebook):
    """The file's bytes. "bare" is an editor that keeps nothing but each cell's kind and text."""
    saved = json.loads(nbformat.writes(notebook))
    for number, cell in enumerate(saved["cells"]):
        if editor == "colab":
            cell.pop("id")
            cell["metadata"] = {"id": f"Xy{number:010}", **cell["metadata"], "colab": {}}
        elif editor == "vscode":
            cell.update(id=f"{number:08x}", source=[line.replace("\n", "\r\n") for line in cell["source"]])
        elif editor == "bare":
            cell.pop("id")
            cell["metadata"] = {}
    if editor in ("colab", "bare"):
        saved.update(nbformat_minor=0, metadata={"colab": {"provenance": []}, "kernelspec": {"name": "python3"}})
    return json.dumps(saved, indent=1, ensure_ascii=False).encode()
