"""Scoring models side by side on the same gold."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from sqlalchemy import Select

from annotator import versions
from annotator.examples import Examples, read_examples
from annotator.tables import RESOLVER
from annotator.workspace import Workspace
from resolver.errors import InputError
from resolver.evaluation.comparison import paired_bootstrap, reliability
from resolver.evaluation.metrics import Share
from resolver.pronouns.cases import PARSED
from resolver.pronouns.models import BASELINES
from resolver.senses.model import METHODS

MOST_LISTED = 200  # Of what a model fixed, and of what it broke.


class Tried(NamedTuple):
    is_right: bool
    probability: float
    said: str | list[int]  # A status, a sense's key, or an antecedent's offsets.


def try_on(kind: str, model: Any, gold: Examples) -> list[Tried]:
    if kind == RESOLVER:
        answers = ((model.predict(example.case), example.target) for example in gold.anaphors)
        return [
            Tried(
                target.is_met_by(a),
                a.probability,
                [a.antecedent.start, a.antecedent.end] if a.antecedent else a.status.value,
            )
            for a, target in answers
        ]
    verdicts = model.judge([example.question for example in gold.senses])
    chosen = zip(gold.senses, (verdict.chosen for verdict in verdicts), strict=True)
    return [Tried(vote.key in example.keys, vote.probability, vote.key) for example, vote in chosen]


def assess(kind: str, models: Mapping[str, Any], gold: Examples) -> dict[str, Any]:
    """The first model against the second, beside the baselines. There must be some gold."""
    origins = gold.origins[kind]
    ours, theirs = tried = [try_on(kind, model, gold) for model in models.values()]
    rights = {name: [t.is_right for t in own] for name, own in zip(models, tried, strict=True)}
    first, second = rights.values()
    rights = rights | _baselines(kind, next(iter(models.values())), gold)
    groups = {"all": {False, True}, "blind": {True}, "assisted": {False}}

    def share(own: list[bool], group: set[bool]) -> dict[str, int]:
        kept = [is_right for is_right, o in zip(own, origins, strict=True) if o.is_blind in group]
        return asdict(Share(sum(kept), len(kept)))

    changed = [(o, a, b) for o, a, b in zip(origins, ours, theirs, strict=True) if a[0] != b[0]]
    fixed, broken = (
        [[o.item_id, a.said, b.said] for o, a, b in changed if a.is_right == side]
        for side in (True, False)
    )
    return {
        "kind": kind,
        "names": list(models),
        "scores": [
            [name, {title: share(own, group) for title, group in groups.items()}]
            for name, own in rights.items()
        ],
        "difference": asdict(paired_bootstrap([o.document for o in origins], first, second)),
        "reliability": list(map(asdict, reliability([t.probability for t in ours], first))),
        "fixed": {"count": len(fixed), "rows": fixed[:MOST_LISTED]},
        "broken": {"count": len(broken), "rows": broken[:MOST_LISTED]},
    }


def compare(workspace: Workspace, kind: str, names: list[str], ids: Select) -> dict[str, Any]:
    """On those documents, but for any that one of the two was trained on and cannot leave out."""
    with workspace.reading() as session:
        models = {name: versions.load_named(workspace, session, kind, name) for name in names}
        with_trees = any(PARSED in getattr(model, "needs", ()) for model in models.values())
        gold = read_examples(session, ids, with_trees=with_trees)
    documents = {origin.document for origin in gold.origins[kind]}
    unseen = {d for d in documents if not any(versions.has_seen(m, d) for m in models.values())}
    if not unseen:
        raise InputError("Those documents have no analysed gold that is new to both models.")
    return assess(kind, models, gold.of_documents(unseen))


def _baselines(kind: str, model: Any, gold: Examples) -> dict[str, list[bool]]:
    if kind == RESOLVER:
        return {n: [t.is_right for t in try_on(kind, m, gold)] for n, m in BASELINES.items()}
    verdicts = model.judge([example.question for example in gold.senses])
    pairs = zip(gold.senses, verdicts, strict=True)
    return {METHODS[0]: [verdict.votes[0].key in example.keys for example, verdict in pairs]}
