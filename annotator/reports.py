"""The paper's tables, from the workspace's gold."""

from annotator import versions
from annotator.examples import read_examples
from annotator.workspace import Workspace
from resolver.evaluation.ozyurt_tables import Progress, Table, make_tables
from resolver.senses.model import SenseModel


def paper_tables(
    workspace: Workspace, progress: Progress = lambda *_: None, *, kernel: str = "rbf"
) -> list[Table]:
    """They make their own split and keep no model, so held-out documents take part too."""
    with workspace.reading() as session:
        one, other = (read_examples(session, held_out=side) for side in (False, True))
    thesaurus = SenseModel.load(versions.locate_senses(workspace)).thesaurus
    anaphors, senses = one.anaphors + other.anaphors, one.senses + other.senses
    return make_tables(anaphors, senses, thesaurus, kernel=kernel, progress=progress)
