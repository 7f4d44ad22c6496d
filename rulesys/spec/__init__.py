"""From YAML to typed settings, with the line of every value."""
