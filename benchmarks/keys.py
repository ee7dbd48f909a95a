"""How many keys an annotator needs for a gold link whose antecedent is within two sentences.

    python benchmarks/keys.py FOLDER...

One, if Enter or a digit gives it. Otherwise the annotator types / and the shortest way to the
antecedent's first word, extends the selection word by word, and presses Enter.
"""

import sys
from pathlib import Path
from statistics import mean

from annotator.offers import OFFERED
from resolver.annotations import targets
from resolver.formats.files import ReadOptions, read_paths
from resolver.pipeline import Pipeline, batch_by_size
from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.models import load_model


def keys_to_select(document, anaphor, mention):
    tokens = [token for sentence in document.sentences for token in sentence.tokens]
    inside = [token for token in tokens if token.overlaps(mention)]
    searched = sorted(tokens, key=lambda token: (token.start >= anaphor.start, -token.start))
    passed = [token.of(document.text).lower() for token in searched[: searched.index(inside[0])]]
    word = inside[0].of(document.text).lower()
    finding = min(n + sum(w.startswith(word[:n]) for w in passed) for n in range(1, len(word) + 1))
    return 1 + finding + len(inside)


def replay(record, analysis, model):
    document, wanted = analysis.document, targets(record.annotations)
    for site, case in zip(
        find_sites(document.text, document.sentences), analysis.cases, strict=True
    ):
        window = [document.sentences[number].span for number in (site.sentence, *site.window)]
        target = wanted.get(case.span.start)
        near = [m for m in target.mentions if any(map(m.overlaps, window))] if target else []
        if any(mention.start < case.span.start for mention in near):
            is_offered = any(target.matches(model.predict(case).candidates)[:OFFERED])
            yield 1 if is_offered else min(keys_to_select(document, case.span, m) for m in near)


def main():
    model = load_model("starter")
    pipeline = Pipeline("builtin", model.needs)
    for folder in sys.argv[1:]:
        records = [r for found in read_paths([Path(folder)], ReadOptions()) for r in found.records]
        keys = []
        for batch in batch_by_size(records, lambda record: len(record.text)):
            for record, analysis in zip(
                batch, pipeline.analyse([r.text for r in batch]), strict=True
            ):
                keys += replay(record, analysis, model)
        share = keys.count(1) / len(keys)
        print(f"{folder}: {len(keys)} links, {share:.1%} take one key, mean {mean(keys):.2f}")


if __name__ == "__main__":
    main()
