"""Where the cases' randomness comes from."""

import zlib

import numpy as np

# For a judge that is given no seed. With 0, fresh cases are a second public draw.
course_seed = 0


def case_generator(
    exercise_id: str, *, fresh: bool, seed: int | None = None
) -> np.random.Generator:
    entropy = [zlib.crc32(exercise_id.encode())]
    return np.random.default_rng(
        [*entropy, 1, course_seed if seed is None else seed] if fresh else entropy
    )
