"""A file for each section of a study's results."""
