"""The JSON API. docs/api.md describes it."""

from webapp.api import decisions, documents, models
from webapp.api.describing import blueprint

__all__ = ["blueprint", "decisions", "documents", "models"]
