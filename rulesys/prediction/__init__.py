"""Labelling new input with a trained model, and saying why."""
