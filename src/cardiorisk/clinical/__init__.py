"""Medical knowledge: fields, units, angina, tests and published scores."""
