"""Retraining: a correction to the starter from the workspace's gold, kept unless it is worse."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from annotator import gold, jobs, versions
from annotator.analysis import cases_of
from annotator.tables import Analysis, Decision, Document, Gold, Item, Version
from annotator.workspace import Workspace
from resolver.annotations import Kind, targets
from resolver.errors import InputError
from resolver.evaluation.metrics import Scores
from resolver.pronouns.cases import ENCODER, FEATURE_SET
from resolver.pronouns.models import STARTER
from resolver.pronouns.svm import SvmModel
from resolver.pronouns.training import CORRECTION_SETTINGS, Example, fit

LEAST_TO_COMPARE = 20

Progress = Callable[[str, int, int], None]


def count_gold(session: Session, *, held_out: bool) -> int:
    """Answers that a model can learn from or be scored on."""
    query = (
        select(func.count()).select_from(Gold).join(Decision).join(Item, Item.id == Gold.item_id)
    )
    usable = Decision.kind.in_([kind for kind in Kind if kind.status])
    return session.scalar(query.join(Document).where(usable, Document.held_out == held_out)) or 0


def check_gold(session: Session) -> None:
    if not count_gold(session, held_out=False):
        held_out = count_gold(session, held_out=True)
        aside = f" (the {held_out} so far are in held-out documents)" if held_out else ""
        raise InputError(
            f"There are no gold answers to train on{aside}: answer some anaphors, "
            "or import annotated files."
        )


def retrain(
    workspace: Workspace, progress: Progress = lambda *_: None, job_id: int | None = None
) -> Version:
    """From cached features: the gold documents must have been analysed."""
    progress("Reading the gold", 0, 0)
    with workspace.reading() as session:
        check_gold(session)
        training, held_out, parsers = _examples(session)
        rival = versions.active(session)
    if not training:
        raise InputError("None of the documents with gold answers could be analysed.")
    model = fit(
        training,
        CORRECTION_SETTINGS,
        SvmModel.load(STARTER),
        lambda done, total: progress("Fitting the correction", done, total),
    )
    progress("Comparing on held-out documents", 0, 0)
    new, old = (
        _score(model, held_out),
        _score(SvmModel.load(versions.path_of(workspace, rival)), held_out),
    )
    report: dict[str, Any] = {
        "answers": len(training),
        "documents": sorted({example.case.document for example in training}),
        "held_out_answers": len(held_out),
        "rival": rival.name if rival else "starter",
        "scores": {name: {"new": asdict(new[name]), "rival": asdict(old[name])} for name in new},
        "verdict": _verdict(new, old),
        "base": versions.key_of(None),
        "settings": asdict(CORRECTION_SETTINGS),
        "feature_set": FEATURE_SET,
        "encoder": ENCODER,
        "parsers": sorted(parsers),
    }
    # The file is whole before any row names it.
    version = Version(
        file=f"{secrets.token_hex(8)}.safetensors",
        is_active=report["verdict"] != "worse",
        report=report,
    )
    replace(model, description=report).save(versions.path_of(workspace, version))
    with workspace.writing() as session:
        if version.is_active:
            session.execute(update(Version).values(is_active=False))
            jobs.ensure_open(session, "analyse")
        session.add(version)
        session.flush()
        if job_id:
            jobs.change(session, job_id, state="done", message=describe(version))
    return version


def describe(version: Version) -> str:
    report = version.report
    if report["verdict"] == "too few":
        return (
            f"{version.name} went live. Held-out documents had {report['held_out_answers']} gold "
            f"answers, too few to tell whether it is better; {LEAST_TO_COMPARE} are needed."
        )
    new, old = (report["scores"]["answers"][side]["right"] for side in ("new", "rival"))
    outcome = "is worse and stays inactive" if report["verdict"] == "worse" else "went live"
    return (
        f"{version.name} {outcome}: {new} of {report['held_out_answers']} held-out answers right, "
        f"against {old} for {report['rival']}."
    )


def _examples(session: Session) -> tuple[list[Example], list[Example], set[str]]:
    training: list[Example] = []
    held_out: list[Example] = []
    parsers = set()
    analysed = select(Document.id, Document.held_out, Analysis.parser).join(Analysis)
    query = analysed.where(
        Document.id.in_(gold.document_ids()), Analysis.feature_set == FEATURE_SET
    )
    for document_id, is_held_out, parser in session.execute(query.order_by(Document.id)).all():
        wanted = targets(gold.annotations_of(session, document_id))
        cases = cases_of(session, document_id).values()
        examples = [
            Example(case, wanted[case.span.start]) for case in cases if case.span.start in wanted
        ]
        (held_out if is_held_out else training).extend(examples)
        parsers.add(parser)
    return training, held_out, parsers


def _score(model: SvmModel, examples: Sequence[Example]) -> Scores:
    scores = Scores()
    for example in examples:
        scores.add(model.predict(example.case), example.target)
    return scores


def _verdict(new: Scores, old: Scores) -> str:
    if new["answers"].total < LEAST_TO_COMPARE:
        return "too few"
    return "worse" if new["answers"].right < old["answers"].right else "no worse"
