"""The description language: parsing, checking against built-ins' signatures, and printing."""
