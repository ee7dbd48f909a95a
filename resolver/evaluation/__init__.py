"""Scores of a model against gold."""
