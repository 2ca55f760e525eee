"""What students and the instructor read after grading."""
