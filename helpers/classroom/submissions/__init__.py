"""Find a student's notebook, read it, and repair it."""
