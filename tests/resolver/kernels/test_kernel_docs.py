import re

from tests.support import REPOSITORY


def test_the_example_in_the_docs_prints_what_it_says(capsys):
    page = (REPOSITORY / "docs" / "versley.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    exec(example, {})
    assert capsys.readouterr().out == example.rpartition("# ")[2]
