"""Published risk equations: their format, the files that we ship, and one evaluator for all."""
