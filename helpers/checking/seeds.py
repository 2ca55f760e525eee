"""Where the cases' randomness comes from."""

import zlib

import numpy as np

# The grader sets this to the course folder's secret. Elsewhere, fresh cases are a second public draw.
course_seed = 0


def case_generator(exercise_id: str, *, fresh: bool) -> np.random.Generator:
    entropy = [zlib.crc32(exercise_id.encode())]
    return np.random.default_rng([*entropy, 1, course_seed] if fresh else entropy)
