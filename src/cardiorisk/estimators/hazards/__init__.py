"""Proportional-hazards models of the time to an event. docs/time-to-event.md has the equations."""
