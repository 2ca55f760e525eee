"""How many answers are graded rightly and given a cause, and how long a failed check takes.

    python -m tests.benchmarks.diagnosis [FILE ...] [--show]

A file is a JSON list of answers, in the format of `tests/answers/`.
Whether a cause is true has to be read: `--show` prints each beside its slip.
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from helpers.checking import Status, judge  # noqa: E402
from tests.answers import FILES, exercise_and_function, read_answers  # noqa: E402


def checked(answer):
    """The verdict of the visible check and then the fresh one, with the wall and processor time of the last."""
    exercise, function = exercise_and_function(answer)
    for fresh in (False, True):
        wall, processor = time.perf_counter(), time.process_time()
        verdict = judge(exercise, function, fresh=fresh)
        if verdict.status is not Status.RIGHT:
            break
    return verdict, time.perf_counter() - wall, time.process_time() - processor


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--show", action="store_true", help="print each wrong answer's slip beside its diagnosis")
    options = parser.parse_args()
    answers = read_answers(options.files)
    counts, kinds, times = Counter(), Counter(), []
    for number, answer in enumerate(answers):
        verdict, *seconds = checked(answer)
        passed = verdict.status is Status.RIGHT
        counts[answer["kind"], passed] += 1
        if not passed:
            times.append(seconds)
            kinds[verdict.cause_kind] += answer["kind"] == "wrong"
        misgraded = passed != (answer["kind"] == "right")
        if misgraded or (options.show and not passed):
            label = "MISGRADED " * misgraded + "FRESH ONLY " * (verdict.fresh and not passed)
            found = verdict.diagnosis or ("(passes)" if passed else f"(NO CAUSE) {verdict.summary}")
            print(
                f"{number} {label}{answer['exercise']}, {seconds[1]:.1f} s: {answer['slip']}\n    {found}", flush=True
            )
    wrong, diagnosed = counts["wrong", True] + counts["wrong", False], kinds.total() - kinds.pop(None, 0)
    print(f"Right answers: {counts['right', True]} pass, {counts['right', False]} rejected")
    print(f"Wrong answers: {counts['wrong', True]} pass, {counts['wrong', False]} rejected")
    print(f"Given a cause: {diagnosed} of {wrong} ({diagnosed / max(wrong, 1):.0%})")
    print("By kind:", ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()))
    for clock, values in zip(("wall", "processor"), zip(*times, strict=True), strict=False):
        print(f"A failed check, {clock} time: median {statistics.median(values):.2f} s, slowest {max(values):.2f} s")


if __name__ == "__main__":
    main()
