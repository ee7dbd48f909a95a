"""Importing from PubMed."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from annotator.importing import Report, import_files
from annotator.tables import Document
from annotator.workspace import Workspace
from resolver.pubmed import PMIDS_A_BATCH, PubMed

USUAL_LIMIT = 2_000
MOST_PMIDS = 100_000


def fetch(
    workspace: Workspace,
    client: PubMed,
    pmids: Sequence[str],
    collection_id: int | None,
    report: Report,
) -> Iterator[int]:
    """Gives the size of each batch once it is stored. What is here is not fetched again."""
    for start in range(0, len(pmids), PMIDS_A_BATCH):
        batch = pmids[start : start + PMIDS_A_BATCH]
        with workspace.reading() as session:
            here = set(session.scalars(select(Document.pmid).where(Document.pmid.in_(batch))))
        fetched = list(client.fetch(pmid for pmid in batch if pmid not in here))
        import_files(workspace, fetched, collection_id, report)
        report.already_there += len(here)
        yield len(batch)
