"""Code that calls an answer in the learner's process. It knows no solution."""
