"""What a table's cells mean: codebooks, cohorts, outcomes and new patients."""
