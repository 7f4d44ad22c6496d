"""The labels behind each class as a hidden node, and a decoder over their states in time."""
