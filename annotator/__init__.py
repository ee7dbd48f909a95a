"""The annotation work: what is stored in a workspace, and what is done to it."""
