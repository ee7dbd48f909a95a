"""Anaphors, their candidates and features, and the models that choose among them."""
