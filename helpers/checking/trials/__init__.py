"""Run a copy of a learner's code, perhaps edited, so that it can neither hang nor change anything."""
