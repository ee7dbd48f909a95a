"""Each kind of model, as a function from gold to a correction of its starter."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any, NamedTuple

from annotator import versions
from annotator.assessing import try_on
from annotator.examples import Examples
from annotator.tables import CHAINS, RESOLVER
from resolver.chains.models import CHAIN_STARTER, VERSLEY_STARTER
from resolver.lexicon.wordnet import load_wordnet
from resolver.pronouns.cases import ENCODER, FEATURE_SET
from resolver.pronouns.models import OZYURT_STARTER, STARTER
from resolver.pronouns.training import CORRECTION_SETTINGS, fit
from resolver.senses.model import SENSE_STARTER, SenseModel
from resolver.senses.training import SENSE_SETTINGS, fit_combiner

COST_FACTORS = (1.0, 0.3, 3.0, 10.0)  # The grid. A tie goes to the first.

Progress = Callable[[str, int, int], None]
Fit = Callable[[Examples], Any]


class Recipe(NamedTuple):
    fit: Fit
    facts: dict[str, Any]  # For the version's report.


def for_resolver(family: str, gold: Examples, progress: Progress, *, grid_search: bool) -> Recipe:
    starter = {"ozyurt": OZYURT_STARTER, "versley": VERSLEY_STARTER}.get(family, STARTER)
    base = versions.load_file(starter, RESOLVER)
    facts: dict[str, Any] = {
        "family": family,
        "base": versions.starter_key(starter),
        "feature_set": FEATURE_SET,
        "encoder": ENCODER if family == "default" else None,
    }
    if family == "versley":
        return Recipe(partial(_fit_chains, base), facts)
    fit_with = partial(_fit_ozyurt if family == "ozyurt" else _fit_default, base)
    factor = COST_FACTORS[0]
    if grid_search:
        rights = {}
        for done, factor in enumerate(COST_FACTORS):
            progress("Searching the grid", done, len(COST_FACTORS))
            # The model answers each of its training documents out of fold.
            rights[factor] = sum(t.is_right for t in try_on(RESOLVER, fit_with(factor, gold), gold))
        factor, facts["grid"] = max(rights, key=rights.__getitem__), list(rights.items())
    return Recipe(partial(fit_with, factor), facts)


def for_senses(contexts: Sequence[frozenset[str]]) -> Recipe:
    starter = SenseModel.load(SENSE_STARTER)
    thesaurus = starter.thesaurus.extended(contexts, load_wordnet())
    facts = {
        "base": versions.starter_key(SENSE_STARTER),
        "settings": asdict(SENSE_SETTINGS),
        "contexts": len(contexts),
    }
    return Recipe(lambda gold: fit_combiner(gold.senses, thesaurus, starter), facts)


def for_chains() -> Recipe:
    base = versions.load_file(CHAIN_STARTER, CHAINS)
    return Recipe(partial(_fit_chains, base), {"base": versions.starter_key(CHAIN_STARTER)})


def _fit_default(base: Any, factor: float, gold: Examples) -> Any:
    return fit(gold.anaphors, _scaled(CORRECTION_SETTINGS, factor), base)


def _fit_ozyurt(base: Any, factor: float, gold: Examples) -> Any:
    from resolver.pronouns.ozyurt.training import correct_ozyurt  # It brings scikit-learn.

    folds = tuple(replace(svm, settings=_scaled(svm.settings, factor)) for svm in base.folds)
    return correct_ozyurt(gold.anaphors, replace(base, folds=folds), lambda *_: None)


def _fit_chains(base: Any, gold: Examples) -> Any:
    from resolver.chains.training import refit  # It compiles kernels.

    return refit(base, gold.chains)


def _scaled(settings: Any, factor: float) -> Any:
    costs = (field.name for field in fields(settings) if field.name.endswith("cost"))
    return replace(settings, **{name: getattr(settings, name) * factor for name in costs})
