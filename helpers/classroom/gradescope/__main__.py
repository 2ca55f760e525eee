"""What setup.sh and run_autograder call: `prepare ROOT` and `grade ROOT`."""

import os
import sys
import time
from pathlib import Path

from helpers.classroom.runner.launch import ONE_THREAD, warm_parent


def main(step: str, root: str) -> int:
    began = time.monotonic()
    os.environ.update(ONE_THREAD)
    # jsonschema would spend over a second on a grammar for IRIs, which no notebook holds.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    with warm_parent():
        from helpers.classroom.gradescope import autograder

        run = {"prepare": autograder.prepare, "grade": autograder.grade}[step]
        return run(Path(root).resolve(), began)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
