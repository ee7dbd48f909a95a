"""A blueprint a screen."""
