"""A module a file format: readers and writers of plain values.

Only names are here, so that the command line can offer them without importing a reader.
"""

INPUT_FORMATS = {
    "text": "plain text",
    "csv": "CSV or TSV",
    "xlsx": "Excel workbook",
    "jsonl": "JSON Lines",
    "pubmed-xml": "PubMed XML",
    "medline": "PubMed format",
    "abstract-text": "PubMed's Abstract (text)",
    "pmids": "list of PMIDs",
    "ris": "RIS",
    "bioc-xml": "BioC XML",
    "bioc-json": "BioC JSON",
    "pubtator": "PubTator",
    "trees": "Penn trees",
    "conll": "CoNLL-2012",
    "corefud": "CorefUD CoNLL-U",
}
OUTPUT_FORMATS = {
    "brat": "brat standoff",
    "conll": "CoNLL-2012",
    "corefud": "CorefUD CoNLL-U",
    "bioc-xml": "BioC XML",
    "bioc-json": "BioC JSON",
    "csv": "table of pairs, CSV",
    "xlsx": "table of pairs, Excel",
}
COLUMN_ROLES = ("abstract", "title", "pmid", "doi", "id")
