"""Rewrite the manual's tables of options from the settings' own fields."""

import re
from pathlib import Path

from priorscope._settings import COMPARE_OPTIONS, FIT_OPTIONS, REPRODUCE_OPTIONS, Switch

MANUAL = Path(__file__).with_name("command-line.md")
TABLES = {
    **FIT_OPTIONS,
    "Comparison": COMPARE_OPTIONS["Comparison"],
    "Reproduction": REPRODUCE_OPTIONS["Effort"],
}


def table(match: re.Match[str]) -> str:
    rows = ["| Option | Default | Meaning |", "| --- | --- | --- |"]
    for each in TABLES[match[1]]:
        flag = f"{each.flag} {each.field.placeholder}"
        if isinstance(each.field, Switch):
            flag = f"{each.flag}`, `--no-{each.flag[2:]}"
        rows.append(f"| `{flag}` | {each.default_text} | {each.meaning} |")
    return "\n".join([f"<!-- options: {match[1]} -->", *rows, ""])


def updated(manual: str) -> str:
    return re.sub(r"<!-- options: (.*) -->\n(?:\|.*\n)*", table, manual)


if __name__ == "__main__":
    MANUAL.write_text(updated(MANUAL.read_text("utf-8")), "utf-8")
