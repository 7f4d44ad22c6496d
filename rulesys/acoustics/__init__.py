"""Pure functions of arrays, one frame a row. Nothing here is fitted or knows of classes."""
