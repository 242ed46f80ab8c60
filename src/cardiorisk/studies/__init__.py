"""Developing, validating and recalibrating a model, with typed results."""
