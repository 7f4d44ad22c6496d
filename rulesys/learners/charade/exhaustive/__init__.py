"""The paper's search: every most general rule or implication in the lattice."""
