"""The grammars of the description language and of rule files."""
