"""Work that the warm parent does once, so that no submission's process has to repeat it."""

import numpy as np

from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Alternative, Request
from helpers.classroom.runner import messages
from helpers.classroom.runner.messages import Run
from helpers.classroom.runner.shell import OUTPUTS, Shell

# What most lessons need, and is slow to load or on first use.
FIRST_USES = """
import sklearn.model_selection, sklearn.neighbors, sklearn.pipeline, sklearn.preprocessing
sklearn.preprocessing.StandardScaler().fit([[0], [1]])
display(0)
1 / 0
"""
REHEARSAL = """
def rehearsal(x):
    import numpy as np
    parts = [np.sum((row - x.mean(axis=0)) ** 2) for row in x if len(row) > 0]
    return np.array(parts) / np.std(x), int(np.argmin(parts)), np.percentile(x, 25)
"""
# Python adapts a function's instructions once it has run about this often.
ROUNDS = 10


def rehearse(shell: Shell) -> None:
    """Go through a check and a search for a cause, on a made-up answer that is then forgotten."""
    shell.run(Run(f"exec({FIRST_USES!r}, {{}})", 1, "student", starts_cell=True))
    calls = [[np.arange(6.0).reshape(3, 2)]]
    for number in range(ROUNDS):
        shell.run(Run(REHEARSAL.strip(), 1, "student", starts_cell=True, ends_cell=True))
        runner = LocalRunner(shell.user_ns.pop("rehearsal"))
        at = runner.answer_code().sources["rehearsal"].index("25")
        news = f"({number})", f"{number}"  # One fits a hole, and the other has to be compiled.
        edits: list[Alternative] = [("rehearsal", ((at, at + 2, new),)) for new in news]
        for request in (
            Request(calls, rules_out=("sklearn",)),
            Request(calls, seconds=1),
            Request(calls, seconds=1, alternatives=edits),
        ):
            messages.pack([attempt.as_plain() for attempt in runner.run(request)])
    OUTPUTS.take()
