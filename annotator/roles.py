"""Each role can do all that those before it can."""

ROLES = ("annotator", "reviewer", "admin")
