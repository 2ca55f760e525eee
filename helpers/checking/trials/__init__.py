"""Run a copy of a learner's code, perhaps edited, that can neither hang nor change anything."""
