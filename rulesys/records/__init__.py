"""The stored formats of models and reports. They depend on none of the working classes."""
