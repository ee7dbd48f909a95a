import pkgutil
import re
from datetime import timedelta

from resolver import limits
from tests.support import REPOSITORY

UNITS = {"MB": 10**6, "days": timedelta(days=1), "minutes": timedelta(minutes=1)}


def test_the_table_of_limits_says_what_the_code_does():
    rows = re.findall(
        r"\| ([\d,]+) ?(\w*).*\| `(.+)` \|", (REPOSITORY / "docs/limits.md").read_text()
    )
    for number, unit, name in rows:
        assert pkgutil.resolve_name(name) == int(number.replace(",", "")) * UNITS.get(unit, 1), name
    on_input = {f"resolver.limits.{name}" for name in vars(limits) if name.startswith("MAX_")}
    assert on_input <= {name for _, _, name in rows}
