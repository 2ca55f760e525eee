"""An autograder for Gradescope: `command` writes its zip, and `autograder` runs there."""
