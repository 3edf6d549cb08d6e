"""Overrides for how a file is read. None leaves each to be found from the file."""

from dataclasses import dataclass

from priorscope._settings.fields import Choice, Columns, Number, Settings, Text, setting

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "spaces": " "}
DECIMALS = {"point": ".", "comma": ","}
ENCODINGS = (
    "utf-8",
    "utf-16",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "mac-roman",
    "shift-jis",
)


@dataclass(frozen=True, kw_only=True)
class FileSettings(Settings):
    separator: str | None = setting(
        None, Choice("Separator", "What stands between values.", SEPARATORS, optional=True)
    )
    decimal: str | None = setting(
        None,
        Choice("Decimal mark", "The other mark then groups thousands.", DECIMALS, optional=True),
    )
    header: str | None = setting(
        None,
        Choice(
            "Header", "Whether the table's first line holds names.", ("yes", "no"), optional=True
        ),
    )
    skip: int | None = setting(
        None,
        Number(
            "Lines to skip",
            "How many lines lie above the table.",
            0,
            10_000,
            whole=True,
            optional=True,
        ),
    )
    encoding: str | None = setting(
        None, Choice("Encoding", "How the file stores letters.", ENCODINGS, optional=True)
    )
    sheet: str | None = setting(
        None, Text("Sheet", "Of a workbook.", unset="the first that holds a table")
    )
    missing: tuple[str, ...] | None = setting(
        None,
        Columns(
            "Missing-value codes",
            "Further cells that mean a missing value, such as -999, in any column.",
            may_be_empty=True,
        ),
    )
    categorical: tuple[str, ...] | None = setting(
        None,
        Columns(
            "Categories",
            "Columns in which every filled cell is a label, even a number or NA.",
            may_be_empty=True,
        ),
    )

    def __post_init__(self) -> None:
        if isinstance(given := vars(self)["header"], bool):
            object.__setattr__(self, "header", "yes" if given else "no")
        super().__post_init__()
