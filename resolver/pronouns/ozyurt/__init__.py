"""The resolver of Ozyurt (2009): its features, its model and its training."""
