"""The rows that a spec or new input gives, and, apart from them, their classes."""
