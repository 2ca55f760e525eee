"""How well the before-and-after report recovers what was planted in generated classes.

    python -m tests.benchmarks.before_and_after [--classes N]

The students answer real draws, without notebooks or grading.
"""

import argparse
import random
from statistics import fmean

from helpers.assessment.gain import class_gain
from helpers.assessment.shares import shares
from helpers.assessment.simulation import PLANTED
from tests.support.generated_classes import papers, planted_gain, sit

SIZES = (10, 30, 200)
# Drawing is slow, so each student takes a paper at random from this many.
PAPERS = 300


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=300, help="of each size; default: 300")
    classes, rng = parser.parse_args().classes, random.Random(0)
    drawn = papers("before", PAPERS)
    truth = planted_gain(drawn)
    print(f"Planted gain: {truth:.3f}")
    for size in SIZES:
        gains, flagged = [], []
        for number in range(classes):
            students = [f"{size}-{number}-{each}" for each in range(size)]
            before, after = (
                sit(stage, students, rng.choices(drawn, k=size)) for stage in ("before", "after")
            )
            gains.append(class_gain(before, after))
            flagged.append({key for key, share in shares(before).items() if share.exceeds_guessing})
        intervals = [gain.interval for gain in gains if gain.interval]
        print(
            f"{size} students: mean gain {fmean(gain.value for gain in gains):.3f}, "
            f"covered in {sum(low <= truth <= high for low, high in intervals)} of {classes}, "
            f"margin {fmean((high - low) / 2 for low, high in intervals):.3f}. "
            f"In bold before: {fmean(len(each & {*PLANTED}) for each in flagged):.2f} of the "
            f"{len(PLANTED)} planted, and {fmean(len(each - {*PLANTED}) for each in flagged):.2f} others."
        )


if __name__ == "__main__":
    main()
