"""The learner's own folder: making it, and reading progress from it."""
