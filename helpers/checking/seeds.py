"""Where the cases' randomness comes from."""

import os
import zlib

import numpy as np

SEED_VARIABLE = "SCALING_COURSE_SEED"

# Taken out of the environment, so that an answer which prints os.environ does not give it away.
# Outside a course folder there is none, and the fresh cases are simply a second public draw.
course_seed = int(os.environ.pop(SEED_VARIABLE, "0"))


def case_generator(exercise_id: str, *, fresh: bool) -> np.random.Generator:
    entropy = [zlib.crc32(exercise_id.encode())]
    return np.random.default_rng([*entropy, 1, course_seed] if fresh else entropy)
