"""The vocabulary that every layer shares: examples, columns, units, cuts, rules, splits."""
