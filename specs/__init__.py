"""Shipped specs, descriptor sets and class maps."""
