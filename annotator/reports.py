"""The papers' tables, from the workspace's gold."""

from typing import TYPE_CHECKING

from annotator import versions
from annotator.examples import gold_documents, read_examples
from annotator.fitting import Progress
from annotator.workspace import Workspace
from resolver.senses.model import SenseModel

if TYPE_CHECKING:
    from resolver.evaluation.ozyurt_tables import Table

PAPERS = ("ozyurt", "versley")


def paper_tables(
    workspace: Workspace,
    progress: Progress = lambda *_: None,
    *,
    paper: str = PAPERS[0],
    kernel: str = "rbf",
) -> list["Table"]:
    """They make their own split and keep no model, so held-out documents take part too."""
    # Not at the top: they bring scikit-learn, which the web process does without.
    from resolver.evaluation.ozyurt_tables import make_tables
    from resolver.evaluation.versley_tables import make_versley_tables

    with workspace.reading() as session:
        gold = read_examples(session, gold_documents(), with_trees=paper == "versley")
    if paper == "versley":
        return make_versley_tables(gold.chains, progress=progress)
    thesaurus = SenseModel.load(versions.locate_senses(workspace)).thesaurus
    return make_tables(gold.anaphors, gold.senses, thesaurus, kernel=kernel, progress=progress)
