"""Sentences, tokens and constituency trees."""
