import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import IntegrityError

from annotator.home import DATABASE_FILE
from annotator.tables import Item, Table
from annotator.workspace import Workspace
from resolver.errors import AnaphoraError


def test_the_migrations_make_the_tables(workspace):
    with workspace.engine.connect() as connection:
        not_search = {"include_name": lambda name, *_: not str(name).startswith("document_words")}
        context = MigrationContext.configure(connection, opts=not_search)
        assert compare_metadata(context, Table.metadata) == []


def test_each_workspace_keeps_a_private_secret(workspace, tmp_path):
    assert Workspace(workspace.home).secret_key == workspace.secret_key
    assert Workspace(tmp_path / "100% other?").secret_key != workspace.secret_key
    assert (workspace.home / "secret.key").stat().st_mode & 0o077 == 0


def test_foreign_keys_hold(workspace):
    with pytest.raises(IntegrityError), workspace.writing() as session:
        session.add(Item(document_id=99, collection_id=1, start=0, end=2, word="it"))


def test_a_workspace_from_a_newer_release_is_refused(workspace):
    with closing(sqlite3.connect(workspace.home / DATABASE_FILE)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(AnaphoraError, match="newer release"):
        Workspace(workspace.home)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / DATABASE_FILE).write_text("not a database, " * 100)
    with pytest.raises(AnaphoraError, match="cannot be opened: file is not a database"):
        Workspace(tmp_path)
