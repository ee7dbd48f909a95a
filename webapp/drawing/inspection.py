"""All that the Inspect screen shows of one anaphor: text, trees, candidates and the search."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotator import versions
from annotator.tables import RESOLVER
from resolver.annotations import Target, extent
from resolver.chains.versley.binding import binding_nodes
from resolver.chains.versley.expletives import salient_tree
from resolver.document import Anaphor, Candidate, Document, Span
from resolver.pronouns import hobbs
from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from resolver.pronouns.cases import Case, PaperValues
from resolver.pronouns.models import BASELINES, OZYURT_STARTER, Model
from resolver.pronouns.ozyurt.model import with_edit_distance
from webapp.drawing import passage, tree
from webapp.drawing.passage import Mark
from webapp.drawing.reasons import Reasons, explain

_STEP_WORDING = {
    (1, "start"): "Start at the anaphor, {words}.",
    (2, "climb"): "Go up to the first NP or S: this {label}.",
    (3, "propose"): "Left of the path, with an NP or S in between: propose {words}.",
    (3, "reject"): "Pass over {words}: no NP or S lies between it and the top of the path.",
    (4, "previous"): "The top is reached. Search the sentence before, breadth first.",
    (4, "propose"): "Propose {words}.",
    (5, "climb"): "Go up to the next NP or S: this {label}.",
    (6, "propose"): "The path did not come through this NP's head or complement: propose it.",
    (6, "reject"): "The path came through this NP's head or complement: pass over it.",
    (7, "propose"): "Left of the path: propose {words}.",
    (8, "propose"): "Right of the path, not below an NP or S: propose {words}.",
    (9, "repeat"): "Back to step 4: this {label} is not the top of the sentence.",
}
_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class Row:
    candidate: Candidate
    is_gold: bool
    baselines: list[str]  # Those that choose it.
    other: float  # Its probability by the second model.
    features: PaperValues
    binding: list[str]  # The names of the nodes in its binding tree.


@dataclass(frozen=True)
class TreeView:
    number: int
    words: str
    drawing: tree.Drawing
    is_open: bool
    sentences_back: int


@dataclass(frozen=True)
class Inspection:
    anaphor: Anaphor
    other: Anaphor  # The second model's answer.
    passage: passage.Passage
    window: Span
    trees: list[TreeView]
    salient: TreeView | None
    rows: list[Row]
    steps: list[dict[str, object]]
    reasons: Reasons | None


def inspect(
    case: Case, models: Sequence[Model], target: Target | None, *, fold: bool
) -> Inspection:
    """For two models. The case has its source."""
    assert case.source
    document, text, sentences = case.source, case.source.text, case.source.sentences
    site = next(s for s in find_sites(text, sentences) if s.trigger.start == case.span.start)
    search = CandidateFinder(text, sentences).search(site)
    anaphor, other = (model.predict(case) for model in models)
    rows = _rows(anaphor, other, case, target)
    rows[1:] = sorted(rows[1:], key=lambda row: not row.is_gold)  # So that it is in view.

    notable = [row.candidate.span for row in rows if row.is_gold][:1]
    notable += [anaphor.span, *([anaphor.antecedent] if anaphor.antecedent else [])]
    trees = []
    for back, number in reversed(list(enumerate(site.sentences))):
        sentence = sentences[number]
        is_notable = any(sentence.span.contains(span) for span in notable)
        if sentence.tree and (is_notable or number in site.window):
            drawing = tree.lay_out(sentence.tree, text, anaphor.span, anaphor.candidates, fold=fold)
            back = site.sentence - number if back > len(site.window) else back
            trees.append(TreeView(number, sentence.span.of(text), drawing, is_notable, back))

    reasons = explain(models[0], case, search, anaphor, target)
    marks = [Mark(anaphor.span, "anaphor")]
    marks += [Mark(row.candidate.span, "offered", f"c{row.candidate.hobbs_rank}") for row in rows]
    window = Span(
        sentences[min((site.sentence, *site.window))].span.start, sentences[site.sentence].span.end
    )
    shown = passage.around(text, window, marks) if site.earlier else window
    if target and target.mentions and not any(map(shown.overlaps, target.mentions)):
        nearest = min(target.mentions, key=lambda span: abs(span.start - case.span.start))
        shown = extent(sorted([shown, nearest]))
    marks += [Mark(anaphor.antecedent, "linked")] if anaphor.antecedent else []
    marks += [Mark(span, "gold") for span in target.mentions] if target else []
    marks += reasons.shading if reasons else []
    marks = [mark for mark in marks if mark.span.overlaps(shown)]
    ranks = {id(n): o.candidate.hobbs_rank for o in search.offers for n in o.phrase.nodes}
    return Inspection(
        anaphor,
        other,
        passage.lay_out(text, shown, marks, document.acronyms),
        Span(min(shown.start, window.start), window.end),
        trees,
        _salient(document, case.span) if case.word == "it" else None,
        rows,
        [_step(step, text, ranks) for step in search.steps],
        reasons,
    )


def _rows(anaphor: Anaphor, other: Anaphor, case: Case, target: Target | None) -> list[Row]:
    assert case.source
    choices = {name: model.predict(case).antecedent for name, model in BASELINES.items()}
    chances = {c.hobbs_rank: c.probability for c in other.candidates}
    weights = versions.load_file(OZYURT_STARTER, RESOLVER).edit_weights
    features = {n: with_edit_distance(row, weights) for n, row in enumerate(case.paper or (), 1)}
    matches = target.matches(anaphor.candidates) if target else [False] * len(case.candidates)
    return [
        Row(
            candidate,
            is_gold,
            [name for name, span in choices.items() if span == candidate.span],
            chances[candidate.hobbs_rank],
            features.get(candidate.hobbs_rank, {}),
            list(map(tree.name_of, binding_nodes(case.source, case.span, candidate.span))),
        )
        for candidate, is_gold in zip(anaphor.candidates, matches, strict=True)
    ]


def _salient(document: Document, pronoun: Span) -> TreeView:
    root, text, own = salient_tree(document, pronoun)
    return TreeView(-1, text, tree.lay_out(root, text, own, (), fold=False), False, 0)


def _step(step: hobbs.Step, text: str, ranks: dict[int, int]) -> dict[str, object]:
    words = " ".join(step.node.span.of(text).split())
    words = words if len(words) <= _QUOTED_CHARACTERS else words[:_QUOTED_CHARACTERS] + "…"
    wording = _STEP_WORDING[step.number, step.action].format(
        words=f"“{words}”", label=step.node.label
    )
    rank = ranks.get(id(step.node)) if step.action == "propose" else None
    return {
        "text": f"Step {step.number}. {wording}" + (f" Candidate {rank}." if rank else ""),
        "node": tree.name_of(step.node),
        "key": f"c{rank}" if rank else None,
    }
