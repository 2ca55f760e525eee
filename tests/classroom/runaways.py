"""Answers to `rescale` that run away, for the path without fork: in CI, and under Wine."""

import psutil

RIGHT = "return (x - a) / b"
# The child notes its id in the folder that the test gives.
STARTS_CHILD = (
    "import subprocess, sys; sleep = [sys.executable, '-c', 'import time; time.sleep(900)']\n"
    "    child = subprocess.Popen(sleep, start_new_session={apart})\n"
    "    open({folder!r} + f'/{{child.pid}}', 'w').close()\n    "
)


def answers(folder):
    """By student, the body of the function."""
    return {
        "right": RIGHT,
        "loops": STARTS_CHILD.format(folder=str(folder), apart=True) + "while True: pass",
        "swallows_interrupt": "while True:\n        try:\n            while True: pass\n"
        "        except BaseException: pass",
        "exits": "exit()",
        "crashes": STARTS_CHILD.format(folder=str(folder), apart=False) + "import os; os._exit(1)",
    }


def children_left(folder):
    """Those of the answers' child processes that still run. They are ended here."""
    started = [int(file.name) for file in folder.iterdir()]
    assert len(started) >= 2
    left = [process for process in psutil.process_iter(["status"]) if process.pid in started]
    left = [process for process in left if process.info["status"] != psutil.STATUS_ZOMBIE]
    for process in left:
        process.kill()
    return left
