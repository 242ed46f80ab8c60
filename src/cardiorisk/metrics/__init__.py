"""Figures, with their intervals, from predictions and outcomes."""
