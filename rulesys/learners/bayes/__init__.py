"""Bayesian network classifiers: structure, parameters and inference (Pernkopf and Pham, §2)."""
