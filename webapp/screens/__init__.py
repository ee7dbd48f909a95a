"""A blueprint a screen."""

from webapp.screens import (
    accounts,
    adjudicate,
    admin,
    collections,
    corpus,
    errors,
    guide,
    inspect,
    lemmas,
    people,
    search,
    team,
    tokens,
    transfers,
    upkeep,
)

SCREENS = (
    accounts,
    adjudicate,
    admin,
    collections,
    corpus,
    errors,
    guide,
    inspect,
    lemmas,
    people,
    search,
    team,
    tokens,
    transfers,
    upkeep,
)
