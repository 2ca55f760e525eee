"""The course's items on paper and in an LMS, with a module for each format."""
