"""The search index, and the triggers that keep it and the review caches true."""

from alembic import op

revision = "0002"
down_revision = "0001"

_ALIKE = "kind collection_id held_out word distance confidence cause is_suspect".split()


def upgrade() -> None:
    op.execute(
        "CREATE VIRTUAL TABLE document_words USING fts5(text, content='documents', "
        "content_rowid='id', tokenize='porter unicode61 remove_diacritics 2')"
    )
    columns = ", ".join(_ALIKE)
    new, old = (", ".join(f"{row}.{name}" for name in _ALIKE) for row in ("new", "old"))
    unjudge = "INSERT OR REPLACE INTO unjudged (document_id)"
    # A stored text never changes and outcomes and counts are only replaced, so no update matters.
    triggers = {
        "document_added AFTER INSERT ON documents": (
            "INSERT INTO document_words (rowid, text) VALUES (new.id, new.text)"
        ),
        "document_deleted AFTER DELETE ON documents": (
            "INSERT INTO document_words (document_words, rowid, text) "
            "VALUES ('delete', old.id, old.text)"
        ),
        "outcome_added AFTER INSERT ON outcomes": (
            f"INSERT INTO tallies ({columns}, size) VALUES ({new}, 1) "
            f"ON CONFLICT ({columns}) DO UPDATE SET size = size + 1"
        ),
        "outcome_deleted AFTER DELETE ON outcomes": (
            f"UPDATE tallies SET size = size - 1 WHERE ({columns}) = ({old})"
        ),
        "count_added AFTER INSERT ON team_counts": (
            "INSERT INTO team_totals (collection_id, key, size) "
            "VALUES (new.collection_id, new.key, new.size) "
            "ON CONFLICT (collection_id, key) DO UPDATE SET size = size + new.size"
        ),
        "count_deleted AFTER DELETE ON team_counts": (
            "UPDATE team_totals SET size = size - old.size "
            "WHERE collection_id = old.collection_id AND key = old.key"
        ),
        "decision_added AFTER INSERT ON decisions": (
            f"{unjudge} SELECT document_id FROM items WHERE id = new.item_id"
        ),
        "analysis_added AFTER INSERT ON analyses": f"{unjudge} VALUES (new.document_id)",
        "analysis_changed AFTER UPDATE ON analyses": f"{unjudge} VALUES (new.document_id)",
        "document_new AFTER INSERT ON documents": f"{unjudge} VALUES (new.id)",
        "document_changed AFTER UPDATE ON documents": f"{unjudge} VALUES (new.id)",
    }
    for when, statement in triggers.items():
        op.execute(f"CREATE TRIGGER {when} BEGIN {statement}; END")
