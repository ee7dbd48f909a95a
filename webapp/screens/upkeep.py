"""Backups."""

from flask import Blueprint

blueprint = Blueprint("upkeep", __name__, url_prefix="/admin")
