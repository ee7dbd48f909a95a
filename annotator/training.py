"""Retraining: corrections to the starters from the workspace's gold, kept unless they are worse."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from annotator import jobs, versions
from annotator.examples import Examples, count_gold, read_contexts, read_examples
from annotator.tables import ANAPHOR, NOUN, RESOLVER, SENSES, Version
from annotator.workspace import Workspace
from resolver.errors import InputError
from resolver.evaluation.metrics import Share, score
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.cases import ENCODER, FEATURE_SET
from resolver.pronouns.models import OZYURT_STARTER, STARTER, load_trained
from resolver.pronouns.ozyurt.model import OzyurtModel
from resolver.pronouns.ozyurt.training import correct_ozyurt
from resolver.pronouns.svm import SvmModel
from resolver.pronouns.training import CORRECTION_SETTINGS, fit
from resolver.senses.model import SENSE_STARTER, SenseModel
from resolver.senses.training import SENSE_SETTINGS, SenseExample, fit_combiner, score_senses

FAMILIES = ("default", "ozyurt")
LEAST_TO_COMPARE = 20
MOST_THESAURUS_DOCUMENTS = 5_000  # Every process that suggests senses holds their counts.

_DECISIVE = {RESOLVER: "answers", SENSES: "combiner"}

Progress = Callable[[str, int, int], None]
Fitted = tuple[str, Path, dict[str, Any]]  # Its kind, file and report.


def check_gold(session: Session) -> None:
    usable, held_out = (
        sum(count_gold(session, kind, held_out=side) for kind in (ANAPHOR, NOUN))
        for side in (False, True)
    )
    if not usable:
        aside = f" (the {held_out} so far are in held-out documents)" if held_out else ""
        raise InputError(
            f"There are no gold answers to train on{aside}: answer some anaphors or senses, "
            "or import annotated files."
        )


def retrain(
    workspace: Workspace,
    progress: Progress = lambda *_: None,
    *,
    family: str = FAMILIES[0],
    job_id: int | None = None,
) -> list[Version]:
    """From cached features: the gold documents must have been analysed."""
    progress("Reading the gold", 0, 0)
    with workspace.reading() as session:
        check_gold(session)
        training, held_out = (read_examples(session, held_out=side) for side in (False, True))
    if not training.anaphors and not training.senses:
        raise InputError("None of the documents with gold answers could be analysed.")
    trained = (
        [_train_resolver(workspace, training, held_out, family, progress)]
        if training.anaphors
        else []
    )
    progress("Fitting the thesaurus and the sense combiner", 0, 0)
    trained.append(_train_senses(workspace, training.senses, held_out.senses))
    with workspace.writing() as session:
        added = [versions.add(session, *model) for model in trained]
        if job_id:
            result = {"versions": list(map(describe, added))}
            jobs.change(session, job_id, state="done", message="Done", result=result)
    return added


def describe(version: Version) -> str:
    report, gold = version.report, "answers" if version.kind == RESOLVER else "senses"
    if report["verdict"] == "too few":
        return (
            f"{version.name} went live. Held-out documents had {report['held_out_answers']} gold "
            f"{gold}, too few to tell whether it is better; {LEAST_TO_COMPARE} are needed."
        )
    new, old = (
        report["scores"][_DECISIVE[version.kind]][side]["right"] for side in ("new", "rival")
    )
    outcome = "is worse and stays inactive" if report["verdict"] == "worse" else "went live"
    return (
        f"{version.name} {outcome}: {new} of {report['held_out_answers']} held-out {gold} right, "
        f"against {old} for {report['rival']}."
    )


def _train_resolver(
    workspace: Workspace, training: Examples, held_out: Examples, family: str, progress: Progress
) -> Fitted:
    step = partial(progress, "Fitting the resolver")
    model: SvmModel | OzyurtModel
    if family == "ozyurt":
        base, model = (
            OZYURT_STARTER,
            correct_ozyurt(training.anaphors, OzyurtModel.load(OZYURT_STARTER), step),
        )
    else:
        base, model = (
            STARTER,
            fit(training.anaphors, CORRECTION_SETTINGS, SvmModel.load(STARTER), step),
        )
    progress("Comparing on held-out documents", 0, 0)
    with workspace.reading() as session:
        rival = versions.active(session)
    rival_model = load_trained(versions.path_of(workspace, rival))
    new, old = (
        score((m.predict(e.case), e.target) for e in held_out.anaphors)
        for m in (model, rival_model)
    )
    report = _report(RESOLVER, [e.case.document for e in training.anaphors], rival, new, old) | {
        "family": family,
        "base": versions.starter_key(base),
        "settings": model.description["settings"],
        "feature_set": FEATURE_SET,
        "encoder": ENCODER if family == "default" else None,
        "parsers": sorted(training.parsers),
    }
    replace(model, description=report).save(file := versions.new_file(workspace))
    return RESOLVER, file, report


def _train_senses(
    workspace: Workspace, training: Sequence[SenseExample], held_out: Sequence[SenseExample]
) -> Fitted:
    with workspace.reading() as session:
        contexts = list(read_contexts(session, MOST_THESAURUS_DOCUMENTS))
        rival = versions.active(session, SENSES)
    starter = SenseModel.load(SENSE_STARTER)
    model = fit_combiner(training, starter.thesaurus.extended(contexts, load_wordnet()), starter)
    rival_model = SenseModel.load(versions.path_of(workspace, rival, SENSES))
    new, old = (
        score_senses(m, [e for e in held_out if e.is_ambiguous]) for m in (model, rival_model)
    )
    report = _report(SENSES, [example.document for example in training], rival, new, old) | {
        "base": versions.starter_key(SENSE_STARTER),
        "settings": asdict(SENSE_SETTINGS),
        "contexts": len(contexts),
    }
    replace(model, description=report).save(file := versions.new_file(workspace))
    return SENSES, file, report


def _report(
    kind: str,
    documents: Sequence[str],
    rival: Version | None,
    new: Mapping[str, Share],
    old: Mapping[str, Share],
) -> dict[str, Any]:
    """`documents` has that of each training example."""
    ours, theirs = new[_DECISIVE[kind]], old[_DECISIVE[kind]]
    verdict = "worse" if ours.right < theirs.right else "no worse"
    return {
        "answers": len(documents),
        "documents": sorted(set(documents)),
        "held_out_answers": ours.total,
        "rival": rival.name if rival else "starter",
        "scores": {name: {"new": asdict(new[name]), "rival": asdict(old[name])} for name in new},
        "verdict": verdict if ours.total >= LEAST_TO_COMPARE else "too few",
    }
