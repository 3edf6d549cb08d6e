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
LIMITS_OF_FIT = {option.field.limits for option in FIT_OPTIONS["Model"]}


def table(match: re.Match[str]) -> str:
    rows = ["| Option | Default | Meaning |", "| --- | --- | --- |"]
    for option in TABLES[match[1]]:
        flag = f"{option.flag} {option.field.placeholder}"
        if isinstance(option.field, Switch):
            flag = f"{option.flag}`, `--no-{option.flag[2:]}"
        # A list takes the values that the same option of `fit` does.
        is_repeat = match[1] == "Comparison" and option.field.limits in LIMITS_OF_FIT
        meaning = option.field.help if is_repeat and "A,B" in flag else option.meaning
        rows.append(f"| `{flag}` | {option.default_text} | {meaning} |")
    return "\n".join([f"<!-- options: {match[1]} -->", *rows, ""])


def updated(manual: str) -> str:
    return re.sub(r"<!-- options: (.*) -->\n(?:\|.*\n)*", table, manual)


if __name__ == "__main__":
    MANUAL.write_text(updated(MANUAL.read_text("utf-8")), "utf-8")
