import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click

from annotator.importing import DEMO_ABSTRACTS
from tests.support import REPOSITORY
from webapp.app import create_app
from webapp.commands import main


def page(name):
    return (REPOSITORY / "docs" / name).read_text()


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_is_listed_with_its_options():
    for name, command in commands(main):
        [row] = [
            line for line in page("commands.md").splitlines() if re.match(f"\\| `{name}[ `]", line)
        ]
        options = {p.opts[0] for p in command.params if isinstance(p, click.Option)}
        assert set(re.findall(r"--[\w-]+", row.split("`")[1])) == options, name


def test_every_setting_is_listed():
    packages = ("resolver", "annotator", "webapp")
    source = "".join(f.read_text() for name in packages for f in (REPOSITORY / name).rglob("*.py"))
    settings = re.findall(r'_SETTING = "(\w+)"', source)
    assert settings and all(f"`{setting}`" in page("commands.md") for setting in settings)


def test_the_python_example_prints_what_it_says(capsys):
    example = re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1]
    exec(example, {})
    assert capsys.readouterr().out == example.rpartition("# ")[2]


def test_every_route_is_listed(workspace):
    for rule in create_app(workspace).url_map.iter_rules():
        if rule.endpoint.startswith("api.") and rule.endpoint != "api.openapi":
            [method] = rule.methods - {"HEAD", "OPTIONS"}
            path = re.sub(r"<\w+:(\w+)>", r"{\1}", rule.rule.removeprefix("/api/v1"))
            assert f"`{method} {path}`" in page("api.md")
        else:
            assert re.search(f"`/{rule.rule.split('/')[1]}[/`]", page("api.md")), rule.rule


def test_every_link_leads_to_a_page_and_a_heading():
    for file in [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", file.read_text()):
            target = file.parent / name if name else file
            assert target.exists(), (file.name, name)
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text()) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in anchors, (file.name, name, anchor)


def test_the_readmes_commands_run(tmp_path):
    shutil.copy(DEMO_ABSTRACTS, tmp_path / "abstracts.csv")
    [lines] = [
        b for b in re.findall(r"(?s)```sh\n(.*?)```", page("../README.md")) if "resolve" in b
    ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(
        ["sh", "-ec", lines], cwd=tmp_path, env=os.environ | {"PATH": path}, text=True
    )
    assert "it -> Clozapine" in printed
    assert len((tmp_path / "resolved.jsonl").read_text().splitlines()) == 12
