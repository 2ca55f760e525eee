"""A learner's session without a kernel: an IPython shell in this process, and edits to the saved notebook."""

import json
import sys
from contextlib import contextmanager

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config


@contextmanager
def new_shell():
    """Yields a function that runs cells, and returns the outputs of the last one, with its error."""
    main = sys.modules["__main__"]
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))

    def run(*cells):
        for cell in cells:
            with capture_output() as shown:
                result = shell.run_cell(cell, store_history=True)
        outputs = [{"output_type": "display_data", "data": one.data, "metadata": one.metadata} for one in shown.outputs]
        return outputs, result.error_before_exec or result.error_in_exec

    try:
        yield run
    finally:
        shell.cleanup()
        InteractiveShell.clear_instance()
        sys.modules["__main__"] = main


def edit(path, changes):
    notebook = json.loads(path.read_bytes())
    notebook["cells"] = [cell | changes.get(cell["id"], {}) for cell in notebook["cells"]]
    path.write_text(json.dumps(notebook))
