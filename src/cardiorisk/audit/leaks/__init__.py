"""Columns that may give the outcome away, found by their structure. A file for each kind."""
