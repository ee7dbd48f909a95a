from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from resolver.pronouns.anaphors import find_sites
from resolver.pronouns.candidates import CandidateFinder
from tests.support import parsed
from webapp.drawing.tree import ROW, lay_out

WORDS = st.sampled_from(["(NN dose)", "(IN of)", "(NNS benzodiazepines)", "(NN IL-2)", "(CC and)"])
PHRASES = st.recursive(
    WORDS,
    lambda inner: st.builds(
        "({} {})".format,
        st.sampled_from(["NP", "PP", "S"]),
        st.lists(inner, min_size=1, max_size=3).map(" ".join),
    ),
    max_leaves=25,
)


@given(PHRASES, st.booleans())
def test_nothing_overlaps_or_leaves_the_picture_and_every_candidate_is_shown(phrase, fold):
    text, sentences = parsed(f"(S {phrase} (VP (VBD hid) (NP (PRP it))))")
    search = CandidateFinder(text, sentences).search(find_sites(text, sentences)[0])
    candidates = [offer.candidate for offer in search.offers]
    drawing = lay_out(sentences[0].tree, text, search.occurrence.span, candidates, fold=fold)

    ink = [(box.y, box.x, box.heading_width) for box in drawing.boxes if box.heading]
    ink += [
        (b.y + (b.text_row + n) * ROW, b.x, b.text_width)
        for b in drawing.boxes
        for n in range(len(b.lines))
    ]
    assert all(
        width / 2 <= x <= drawing.width - width / 2 and y < drawing.height for y, x, width in ink
    )
    for (y, x, width), (other_y, other_x, other_width) in combinations(ink, 2):
        assert y != other_y or abs(x - other_x) >= (width + other_width) / 2
    shown = [candidate for box in drawing.boxes for candidate in box.candidates]
    assert sorted(shown, key=lambda candidate: candidate.hobbs_rank) == candidates
