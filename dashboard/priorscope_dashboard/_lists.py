"""Lists as people type them, with commas between the items."""

import csv
from collections.abc import Iterable


def comma_separated(text: str) -> list[str]:
    """An item that holds a comma goes in double quotes."""
    cells = next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])
    return [item.strip() for item in cells if item.strip()]


def comma_joined(items: Iterable[str]) -> str:
    return ", ".join(f'"{item}"' if "," in item else item for item in items)
