"""Importing a large PubMed XML file, beside Biopython's parser and beside an annotator.

    python benchmarks/importing.py PUBMED_XML_FOLDER ABSTRACTS [SEED_FOLDER]

It needs `pip install biopython`. The file repeats the folder's articles under new PMIDs.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import requests
from numpy import percentile
from workspaces import Person, grown, seed, serving

RECORDS = 30_000
ANAPHORA = Path(sys.executable).with_name("anaphora")
OPENING = (
    '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, '
    '1st January 2025//EN" "https://dtd.nlm.nih.gov/ncbi/pubmed/out/pubmed_250101.dtd">\n'
    "<PubmedArticleSet>\n"
)
ENTREZ = "import sys; from Bio import Entrez; Entrez.read(open(sys.argv[1], 'rb'), validate=False)"


def write_file(folder, path, count):
    samples = "".join(file.read_text("utf-8") for file in sorted(Path(folder).glob("*.xml")))
    articles = re.findall(r"(?s)<PubmedArticle>.*?</PubmedArticle>", samples)
    articles = [article for article in articles if "<AbstractText" in article]
    with path.open("w", encoding="utf-8") as file:
        file.write(OPENING)
        for number, article in enumerate(islice(cycle(articles), count), start=50_000_000):
            own = re.sub(r"(<PMID[^>]*>)\d+", rf"\g<1>{number}", article, count=1)
            own = re.sub(r'(="doi"[^>]*>10\.\d+/)', rf"\g<1>{number}", own)
            print(own.replace("</ArticleTitle>", f" {number}</ArticleTitle>"), file=file)
        file.write("</PubmedArticleSet>")
    return path


def cost(*command):
    """Seconds, peak megabytes, and CPU seconds."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000, usage.ru_utime + usage.ru_stime


def beside_people(home, path):
    token = subprocess.check_output([ANAPHORA, "--home", home, "user", "token", "admin"], text=True)
    asked = {
        "json": {"text": "Rats ate. They slept."},
        "headers": {"Authorization": f"Bearer {token.strip()}"},
    }
    with serving(home) as address, requests.Session() as client:
        client.trust_env = False

        def resolve():
            reply = client.post(f"{address}/api/v1/resolve", **asked)
            reply.raise_for_status()
            return reply.elapsed.total_seconds()

        person, idle = Person(address, "a0"), min(resolve() for _ in range(3))
        alone = [time.sleep(0.2) or person.answer() for _ in range(30)]
        importing, during, texts = (
            subprocess.Popen([ANAPHORA, "--home", home, "import", path]),
            [],
            [],
        )
        while importing.poll() is None:
            during += [time.sleep(0.2) or person.answer() for _ in range(10)]
            texts.append(resolve())
    print(
        f"An answer, 95th percentile: {1000 * percentile(alone, 95):.0f} ms alone, "
        f"{1000 * percentile(during, 95):.0f} ms during the import. "
        f"A text by the API: {idle:.1f} s alone, at most {max(texts):.1f} s during it."
    )


def main():
    samples, abstracts, *kept = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (
            write_file(samples, folder / f"{n}.xml", n) for n in (RECORDS // 10, RECORDS)
        )
        few, many = (
            cost(ANAPHORA, "--home", p.with_suffix(""), "import", p) for p in (small, large)
        )
        theirs = cost(sys.executable, "-c", ENTREZ, large)
        print(
            f"{RECORDS:,} records, {large.stat().st_size / 1e6:.0f} MB: import {many[0]:.0f} s and "
            f"{many[1]:.0f} MB; Entrez.read {theirs[0]:.0f} s and {theirs[1]:.0f} MB; "
            f"{many[0] / theirs[0]:.2f} times its time, {many[2] / theirs[2]:.2f} its CPU time; "
            f"{many[1] / few[1]:.2f} times a tenth's memory"
        )
        source = seed(Path(*kept) if kept else folder / "seed", abstracts)
        beside_people(grown(source, folder / "busy", 700), large)


if __name__ == "__main__":
    main()
