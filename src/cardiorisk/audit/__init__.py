"""From a raw table to a cohort, with a finding for everything that was decided."""
