"""The built-in functions, and running checked descriptors over a corpus."""
