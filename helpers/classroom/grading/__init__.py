"""The pipeline from a submission to its scores in the gradebook."""
