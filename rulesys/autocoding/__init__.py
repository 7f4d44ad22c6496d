"""Coding the tokens that a user has not, and saying how far to trust the result."""
