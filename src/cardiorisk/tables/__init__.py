"""From a file's bytes to a `Table` of raw cells, and from a table to CSV."""
