import re

import click

from tests.support import REPOSITORY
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
            line for line in page("commands.md").splitlines() if line.startswith(f"| `{name} ")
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
