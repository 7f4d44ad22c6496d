"""Charade: rules found in the lattice of conjunctions, voting by count or by weight."""
