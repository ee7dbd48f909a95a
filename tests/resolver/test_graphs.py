import numpy as np
import pytest
import torch

from resolver.arrays import STARTERS, load_arrays
from resolver.graphs import Graph
from resolver.syntax.compiled import CompiledNetwork
from resolver.syntax.network import SpanNetwork

WORDS = "Mice lacking IL-2 were viable , but their thymocytes divided slowly .".split()


@pytest.mark.parametrize("kind", ["linear", "linear_by_row"])
def test_whole_number_products_stay_close(kind):
    chance = np.random.default_rng(0)
    values, weight, bias = (chance.normal(size=s).astype(np.float32) for s in [(9, 64), (5, 64), 5])
    graph = Graph()
    network = graph.compile([getattr(graph, kind)(graph.input("values"), weight, bias)])
    [found], exact = network.run({"values": values}), values @ weight.T + bias
    assert np.linalg.norm(found - exact) < 0.03 * np.linalg.norm(exact)


def test_the_compiled_parser_computes_what_was_trained():
    path = STARTERS / "parser.safetensors"
    exact, rounded = CompiledNetwork(path, exact=True), CompiledNetwork(path)
    trained = SpanNetwork(exact.settings).eval()
    weights = {name: torch.tensor(array) for name, array in load_arrays(path, "parser")[0].items()}
    trained.load_state_dict(weights, strict=False)
    pieces = exact.vocabulary.pieces(WORDS)
    with torch.inference_mode():
        wanted = [scores[0].numpy() for scores in trained([WORDS], [pieces], [0])]

    for found, expected in zip(exact.score(WORDS, pieces), wanted, strict=True):
        np.testing.assert_allclose(found, expected, atol=0.02)
    for found, expected in zip(rounded.score(WORDS, pieces), wanted, strict=True):
        assert np.mean(found.argmax(1) == expected.argmax(1)) > 0.9
