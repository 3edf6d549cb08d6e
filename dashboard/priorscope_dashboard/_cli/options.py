"""Command-line options, made from the settings' own fields."""

import argparse
from collections.abc import Sequence
from typing import Any

from priorscope._registry import listed_in
from priorscope._settings import Field, Options, Switch


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    bundled = ", ".join(listed_in("_data", "datasets"))
    about = f"A table's file, such as CSV, xlsx or Stata, or one of: {bundled}."
    parser.add_argument("data", metavar="DATA", help=about)


def usual_group(parser: argparse.ArgumentParser) -> Any:
    """The group that leads a command's help."""
    return parser.add_argument_group("what most people need")


def add_plugin_option(parser: Any) -> None:
    about = "Run this Python file, which defines priors of your own. May be repeated."
    parser.add_argument("--plugin", action="append", default=[], metavar="FILE.py", help=about)


def add_options(
    parser: argparse.ArgumentParser, options: Options, usual: Any = None, first: Sequence[str] = ()
) -> None:
    """The options whose keywords are in `first` go into the group `usual`, in that order."""
    leading = [
        option
        for name in first
        for group in options.values()
        for option in group
        if option.keyword == name
    ]
    for heading, members in ({"": leading} | options).items():
        group = parser.add_argument_group(heading.lower()) if heading else usual
        for option in members:
            if heading and option in leading:
                continue
            kind: dict[str, Any] = {"metavar": option.field.placeholder}
            if isinstance(option.field, Switch):
                kind = {"action": argparse.BooleanOptionalAction}
            elif option.is_repeated:
                kind["action"] = "append"
            about = option.describe().replace("%", "%%")
            group.add_argument(
                option.flag, dest=option.keyword, default=argparse.SUPPRESS, help=about, **kind
            )


def keywords(arguments: argparse.Namespace, options: Options) -> dict[str, Any]:
    """The options that were given, as the library takes them."""

    def parsed(field: Field, value: Any) -> Any:
        if isinstance(value, list):
            return [*map(field.parse, value)]
        return field.parse(value) if isinstance(value, str) else value

    given = (
        option for group in options.values() for option in group if option.keyword in arguments
    )
    return {
        option.keyword: parsed(option.field, getattr(arguments, option.keyword)) for option in given
    }
