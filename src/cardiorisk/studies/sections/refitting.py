"""How much of a large table the sections that refit many times may use."""

from cardiorisk.methods.training import TrainingSet

# Beyond these, a refit takes seconds and the spread that it shows is already small.
MOST_ROWS_REFITTED = 20_000
MOST_CELLS_REFITTED = 500_000


def most_rows_refitted(training: TrainingSet) -> int:
    return min(MOST_ROWS_REFITTED, MOST_CELLS_REFITTED // len(training.fields))
