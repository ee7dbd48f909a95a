"""What the tables share."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, MetaData
from sqlalchemy.orm import DeclarativeBase

ANAPHOR, NOUN = "anaphor", "noun"  # The kinds of item.
SENSE = "sense"  # The kind of a decision that gives a noun's sense.
RESOLVER, SENSES = "resolver", "senses"  # Kinds of version.
# A document's chains are one item, and each decision on it holds all of them. Also a kind of
# version, and the kind of such a decision once its author has called the chains complete.
CHAINS = "chains"
DRAFT = "draft"  # Its kind until then.
ITEM_KINDS = (ANAPHOR, NOUN, CHAINS)  # Naming them all lets a query use the index of items.
BIN = -1  # The collection of deleted documents, which no one sees.
MAIN_COLLECTION = 1  # Every workspace has it; documents go there unless another is named.


class Source(StrEnum):
    """What sort of act a decision is. The first three give answers."""

    ANNOTATOR = "annotator"
    RULING = "ruling"
    IMPORT = "import"
    FLAG = "flag"  # Of kind "flagged" or "cleared".
    ASIDE = "aside"  # "aside" or "restored": for the item's whole document.
    EDIT = "edit"  # "added" or, for a noun, "bounded".
    NOTE = "note"  # "noted": a reviewer's tag or comment.
    REOPEN = "reopen"  # "reopened": the answers before it no longer count.


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Table(DeclarativeBase):
    type_annotation_map = {
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }
    # SQLite migrations can only alter constraints that have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
