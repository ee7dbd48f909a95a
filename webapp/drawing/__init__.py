"""Layout as plain data, for the templates to draw."""
