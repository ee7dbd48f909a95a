import pytest

from annotator import encyclopedia, settings
from annotator.analysis import Analyser
from annotator.caches import cases_of
from annotator.importing import import_files
from resolver.errors import InputError
from resolver.formats.files import Contents
from resolver.formats.records import Record


@pytest.fixture
def analyser(workspace, wikipedia):
    import_files(
        workspace,
        [Contents("file", [Record("a", "We gave veltrapine and nelin. This drug worked.")])],
    )
    return Analyser(workspace, "builtin")


def switch_on(workspace):
    with workspace.writing() as session:
        encyclopedia.configure(session, is_on=True, contact="lab@example.org")


def cluster_of_veltrapine(analyser):
    assert analyser.analyse_some() == 1
    with analyser.workspace.reading() as session:
        [case] = cases_of(session, 1).values()
    return next(values["head cluster"] for values in case.paper if values["head"] == "veltrapine")


def test_nothing_is_sent_until_it_is_switched_on_and_nothing_twice(analyser, workspace, wikipedia):
    assert (cluster_of_veltrapine(analyser), wikipedia.requests) == ("veltrapine", [])
    switch_on(workspace)
    assert cluster_of_veltrapine(analyser) == "antibiotic"
    sent = len(wikipedia.requests)
    Analyser(workspace, "builtin").analyse_texts(["We gave nelin and veltrapine. It helped."])
    assert len(wikipedia.requests) == sent


def test_when_it_is_down_analysis_goes_on_says_so_and_can_be_retried(
    analyser, workspace, wikipedia
):
    switch_on(workspace)
    wikipedia.scripted.append((500, {}, ""))
    assert (cluster_of_veltrapine(analyser), len(wikipedia.requests)) == ("veltrapine", 1)
    with workspace.reading() as session:
        assert "could not be reached" in settings.read(session, settings.WikipediaUse).problem
    switch_on(workspace)
    assert cluster_of_veltrapine(analyser) == "antibiotic"


@pytest.mark.parametrize("contact", ["", "lab@example.org\r\nX-Other: header"])
def test_it_needs_a_contact_that_fits_in_a_header(workspace, contact):
    with pytest.raises(InputError, match="asks for a contact"), workspace.writing() as session:
        encyclopedia.configure(session, is_on=True, contact=contact)
