"""What keeps a shared output from describing a single patient."""

SMALLEST_CELL = 5  # a smaller group is not described, since that could describe a patient
