"""All that the Inspect screen shows of one anaphor: text, trees, candidates and the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from resolver.annotations import Target
from resolver.document import Anaphor, Candidate, Document, Span, fingerprint
from resolver.pronouns import hobbs
from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from resolver.pronouns.cases import Case, PaperValues
from resolver.pronouns.models import BASELINES, OZYURT_STARTER
from resolver.pronouns.ozyurt.model import OzyurtModel, with_edit_distance
from webapp.drawing import passage, tree
from webapp.drawing.passage import Mark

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
    ozyurt: float | None  # The probability by that paper's starter, which has a shorter reach.
    features: PaperValues


@dataclass(frozen=True)
class TreeView:
    words: str
    drawing: tree.Drawing
    is_open: bool
    sentences_back: int


@dataclass(frozen=True)
class Inspection:
    passage: passage.Passage
    trees: list[TreeView]
    rows: list[Row]
    steps: list[dict[str, object]]


def inspect(
    document: Document,
    anaphor: Anaphor,
    paper: Sequence[PaperValues],
    target: Target | None,
    *,
    fold: bool,
) -> Inspection:
    text, sentences = document.text, document.sentences
    site = next(s for s in find_sites(text, sentences) if s.trigger.start == anaphor.span.start)
    search = CandidateFinder(text, sentences).search(site)
    in_order = tuple(sorted(anaphor.candidates, key=lambda candidate: candidate.hobbs_rank))
    case = Case(fingerprint(text), site.word, anaphor.span, in_order, paper=tuple(paper))
    rows = _rows(anaphor, case, target)

    notable = [row.candidate.span for row in rows if row.is_gold][:1]
    notable += [anaphor.span, *([anaphor.antecedent] if anaphor.antecedent else [])]
    trees = []
    for back, number in reversed(list(enumerate(site.sentences))):
        sentence = sentences[number]
        is_notable = any(sentence.span.contains(span) for span in notable)
        if sentence.tree and (is_notable or number in site.window):
            drawing = tree.lay_out(sentence.tree, text, anaphor.span, anaphor.candidates, fold=fold)
            trees.append(
                TreeView(
                    sentence.span.of(text),
                    drawing,
                    is_notable,
                    site.sentence - number if back > len(site.window) else back,
                )
            )

    marks = [Mark(anaphor.span, "anaphor")]
    marks += [Mark(row.candidate.span, "offered", f"c{row.candidate.hobbs_rank}") for row in rows]
    marks += [Mark(anaphor.antecedent, "linked")] if anaphor.antecedent else []
    marks += [Mark(span, "gold") for span in target.mentions] if target else []
    window = Span(
        sentences[min((site.sentence, *site.window))].span.start, sentences[site.sentence].span.end
    )
    shown = passage.around(text, window, marks[: len(rows) + 1]) if site.earlier else window
    ranks = {id(n): o.candidate.hobbs_rank for o in search.offers for n in o.phrase.nodes}
    steps = [_step(step, text, ranks) for step in search.steps]
    return Inspection(passage.lay_out(text, shown, marks, document.acronyms), trees, rows, steps)


def _rows(anaphor: Anaphor, case: Case, target: Target | None) -> list[Row]:
    choices = {name: model.predict(case).antecedent for name, model in BASELINES.items()}
    ozyurt = _ozyurt()
    chances = {c.hobbs_rank: c.probability for c in ozyurt.predict(case).candidates}
    features = {
        n: with_edit_distance(row, ozyurt.edit_weights)
        for n, row in enumerate(case.paper or (), start=1)
    }
    matches = target.matches(anaphor.candidates) if target else [False] * len(case.candidates)
    return [
        Row(
            candidate,
            is_gold,
            [name for name, span in choices.items() if span == candidate.span],
            chances[candidate.hobbs_rank] if candidate.hobbs_rank in features else None,
            features.get(candidate.hobbs_rank, {}),
        )
        for candidate, is_gold in zip(anaphor.candidates, matches, strict=True)
    ]


@cache
def _ozyurt() -> OzyurtModel:
    return OzyurtModel.load(OZYURT_STARTER)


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
