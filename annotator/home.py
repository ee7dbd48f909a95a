"""Where a workspace lives. Kept apart so that finding one imports nothing slow."""

from pathlib import Path

import platformdirs

HOME_SETTING = "ANAPHORA_HOME"
DATABASE_FILE, SECRET_FILE = "workspace.sqlite", "secret.key"
MODELS, RELEASES, TRANSFERS, BACKUPS = "models", "releases", "transfers", "backups"
SERVE_LOCK, MIGRATION_LOCK = "serve.lock", "migration.lock"


def default_home() -> Path:
    return platformdirs.user_data_path("anaphora-workbench", appauthor=False)


def shipped_folder(package_file: str, name: str) -> Path:
    """A folder that is inside the package in a wheel, and at the top level in a checkout."""
    package = Path(package_file).parent
    return package / name if (package / name).is_dir() else package.parent / name
