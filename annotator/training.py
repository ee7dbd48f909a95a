"""Retraining: corrections to the starters from the workspace's gold, kept unless they are worse."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from annotator import collections, fitting, jobs, review, settings, versions
from annotator.assessing import assess, try_on
from annotator.examples import Examples, count_gold, gold_documents, read_contexts, read_examples
from annotator.fitting import Progress, Recipe
from annotator.settings import AutoRetrain
from annotator.tables import ANAPHOR, CHAINS, NOUN, RESOLVER, SENSES, Job, Version
from annotator.workspace import Workspace
from resolver.document import fingerprint
from resolver.errors import InputError
from resolver.evaluation.comparison import paired_bootstrap
from resolver.evaluation.coreference import CHAIN_MEASURES

FAMILIES = ("default", "ozyurt", "versley")
LEAST_TO_TRAIN = 3
LEAST_TO_COMPARE = 20
MOST_THESAURUS_DOCUMENTS = 5_000  # Every process that suggests senses holds their counts.
CURVE_DIVISORS = (8, 4, 2)  # Of the training documents.

_GOLD = {RESOLVER: "answers", SENSES: "senses", CHAINS: "links"}
_TITLES = {RESOLVER: "the resolver", SENSES: "the sense combiner", CHAINS: "the chain model"}

Fitted = tuple[str, Path, dict[str, Any]]  # Its kind, file and report.


@dataclass(frozen=True)
class Options:
    family: str = FAMILIES[0]
    collections: Sequence[int] = ()  # To train on; all if there is none.
    grid_search: bool = False


def check_gold(session: Session, collection_ids: Sequence[int] = ()) -> None:
    usable = count_gold(session, gold_documents(collection_ids, held_out=False))
    if usable < LEAST_TO_TRAIN:
        held_out = count_gold(session, gold_documents(held_out=True))
        aside = f", besides {held_out} in held-out documents" if held_out else ""
        raise InputError(
            f"There are {usable or 'no'} gold answers to train on{aside}: "
            f"{LEAST_TO_TRAIN - usable} more are needed. Answer some anaphors or senses, "
            "or import annotated files."
        )


def ask(session: Session, options: Options = Options()) -> Job:  # noqa: B008
    """While a run is open, it gives that one."""
    check_gold(session, options.collections)
    settings.write(
        session, replace(settings.read(session, AutoRetrain), gold_then=tallied(session))
    )
    return jobs.ensure_open(session, "train", **asdict(options))


def ask_if_due(workspace: Workspace) -> None:
    """With the options of the last run."""
    with workspace.reading() as session:
        plan, last = settings.read(session, AutoRetrain), jobs.latest(session, "train")
        is_due = plan.every and tallied(session) - plan.gold_then >= plan.every
    if is_due and not (last and last.state == "open"):
        with suppress(InputError), workspace.writing() as session:
            ask(session, Options(**(last.request if last else None) or {}))


def tallied(session: Session) -> int:
    return sum(sum(review.count_gold(session, kind)) for kind in (ANAPHOR, NOUN))


def retrain(
    workspace: Workspace,
    progress: Progress = lambda *_: None,
    *,
    job_id: int | None = None,
    **chosen: Any,
) -> list[Version]:
    """From cached features: the gold documents must have been analysed. See `Options`."""
    options = Options(**chosen)
    progress("Reading the gold", 0, 0)
    with workspace.reading() as session:
        check_gold(session, options.collections)
        rival = versions.load(workspace, versions.active(session))
        with_trees = options.family == "versley" or not hasattr(rival, "trained_on")
        sides = gold_documents(options.collections, held_out=False), gold_documents(held_out=True)
        training, held_out = (read_examples(session, ids, with_trees=with_trees) for ids in sides)
        names = [row.name for row in collections.listed(session, options.collections)]
        contexts = list(read_contexts(session, MOST_THESAURUS_DOCUMENTS))
    if not training.parsers:
        raise InputError("None of the documents with gold answers could be analysed.")
    run, trained = _Run(workspace, training, held_out, progress, names), []
    if training.anaphors:
        search = options.grid_search
        recipe = fitting.for_resolver(options.family, training, progress, grid_search=search)
        trained.append(run.train(RESOLVER, recipe))
    progress("Counting the thesaurus", 0, 0)
    trained.append(run.train(SENSES, fitting.for_senses(contexts)))
    if options.family != "versley" and any(gold.is_complete for gold in training.chains):
        with suppress(InputError):  # Chains of anaphors alone teach it nothing.
            trained.append(run.train(CHAINS, fitting.for_chains()))
    with workspace.writing() as session:
        if job_id and session.get_one(Job, job_id).state != "open":  # It was cancelled.
            for _, file, _ in trained:
                file.unlink()
            return []
        added = [versions.add(session, *model) for model in trained]
        if job_id:
            result = {"versions": list(map(describe, added))}
            jobs.change(session, job_id, state="done", message="Done", result=result)
    return added


def describe(version: Version) -> str:
    report, gold = version.report, _GOLD[version.kind]
    if report["verdict"] == "uploaded":
        return f"{version.name} was uploaded, as {report['file']}."
    count = report["held_out_answers"]
    if report["verdict"] == "too few":
        return (
            f"{version.name} went live. Held-out documents had {count} gold {gold}, too few to "
            f"tell whether it is better; {LEAST_TO_COMPARE - count} more are needed."
        )
    outcome = "is worse and stays inactive" if report["verdict"] == "worse" else "went live"
    new, old = report["decisive"]
    if version.kind == CHAINS:
        score = f"a CoNLL score of {new:.1f} on {count} held-out links, against {old:.1f}"
    else:
        score = f"{new} of {count} held-out {gold} right, against {old}"
    return f"{version.name} {outcome}: {score} for {report['rival']}."


@dataclass(frozen=True)
class _Run:
    workspace: Workspace
    training: Examples
    held_out: Examples
    progress: Progress
    collections: list[str]

    def train(self, kind: str, recipe: Recipe) -> Fitted:
        self.progress(f"Fitting {_TITLES[kind]}", 0, 0)
        model = recipe.fit(self.training)
        self.progress(f"Comparing {_TITLES[kind]} on held-out documents", 0, 0)
        with self.workspace.reading() as session:
            active = versions.active(session, kind)
        rival, name = (
            versions.load(self.workspace, active, kind),
            active.name if active else "starter",
        )
        if kind == CHAINS:
            documents = [fingerprint(gold.document.text) for gold in self.training.chains]
            found = self._compare_chains(model, rival)
        else:
            documents = [origin.document for origin in self.training.origins[kind]]
            found = self._compare(kind, recipe, {"new": model, name: rival})
        new, old = found["decisive"]
        verdict = "worse" if new < old else "no worse"
        report = {"settings": model.description.get("settings")} | recipe.facts | found
        report |= {
            "answers": len(documents),
            "document_count": len(set(documents)),
            "parsers": sorted(self.training.parsers),
            "collections": self.collections,
            "rival": name,
            "verdict": verdict if found["held_out_answers"] >= LEAST_TO_COMPARE else "too few",
        }
        description = report | {"documents": sorted(set(documents)), "assessment": None}
        replace(model, description=description).save(file := versions.new_file(self.workspace))
        return kind, file, report

    def _compare(self, kind: str, recipe: Recipe, models: dict[str, Any]) -> dict[str, Any]:
        if not (count := len(self.held_out.origins[kind])):
            return {"held_out_answers": 0, "decisive": [0, 0]}
        assessment = assess(kind, models, self.held_out)
        return {
            "held_out_answers": count,
            "decisive": [shares["all"]["right"] for _, shares in assessment["scores"][:2]],
            "assessment": assessment,
            "curve": self._curve(kind, recipe, models["new"])
            if count >= LEAST_TO_COMPARE
            else None,
        }

    def _curve(self, kind: str, recipe: Recipe, model: Any) -> dict[str, Any] | None:
        """Each part holds the one before it. Fingerprints are hashes, so their order is random."""
        documents = sorted({origin.document for origin in self.training.origins[kind]})
        points, rights = [], []
        sizes = sorted({len(documents) // divisor for divisor in CURVE_DIVISORS} - {0})
        for done, size in enumerate([*sizes, len(documents)]):
            self.progress(f"Drawing the learning curve of {_TITLES[kind]}", done, len(sizes) + 1)
            part = self.training.of_documents(set(documents[:size]))
            with suppress(InputError):  # A small part may have nothing to learn from.
                fitted = model if size == len(documents) else recipe.fit(part)
                rights.append([t.is_right for t in try_on(kind, fitted, self.held_out)])
                points.append([len(part.origins[kind]), sum(rights[-1])])
        if len(points) < 2:
            return None
        owners = [origin.document for origin in self.held_out.origins[kind]]
        return {"points": points, "gain": asdict(paired_bootstrap(owners, rights[-1], rights[-2]))}

    def _compare_chains(self, model: Any, rival: Any) -> dict[str, Any]:
        from resolver.chains.training import score_chains  # It compiles kernels.

        new, old = (score_chains(one, self.held_out.chains) for one in (model, rival))
        return {
            "held_out_answers": int(new["muc"].gold),
            "decisive": [new.conll, old.conll],
            "f1": [[title, new[name].f1, old[name].f1] for name, title in CHAIN_MEASURES.items()],
        }
