"""The published accuracy, measured through the command line."""
