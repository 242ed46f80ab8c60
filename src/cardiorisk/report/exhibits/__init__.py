"""A function for each table and plot. It returns None where the results hold nothing to show."""
