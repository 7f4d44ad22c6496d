"""Recordings with their annotations, or a table, read as segments with fields."""
