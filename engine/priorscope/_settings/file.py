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
        None, Choice("Separator", tuple(SEPARATORS), optional=True), "What stands between values."
    )
    decimal: str | None = setting(
        None,
        Choice("Decimal mark", tuple(DECIMALS), optional=True),
        "The other mark then groups thousands.",
    )
    header: str | None = setting(
        None,
        Choice("Header", ("yes", "no"), optional=True),
        "Whether the table's first line holds names.",
    )
    skip: int | None = setting(
        None,
        Number("Lines to skip", 0, 10_000, whole=True, optional=True),
        "How many lines lie above the table.",
    )
    encoding: str | None = setting(
        None, Choice("Encoding", ENCODINGS, optional=True), "How the file stores letters."
    )
    sheet: str | None = setting(
        None, Text("Sheet", unset="the first that holds a table"), "Of a workbook."
    )
    missing: tuple[str, ...] | None = setting(
        None,
        Columns("Missing-value codes", may_be_empty=True),
        "Further cells that mean a missing value, such as -999, in any column.",
    )
    categorical: tuple[str, ...] | None = setting(
        None,
        Columns("Categories", may_be_empty=True),
        "Columns in which every filled cell is a label, even a number or NA.",
    )

    def __post_init__(self) -> None:
        if isinstance(given := vars(self)["header"], bool):
            object.__setattr__(self, "header", "yes" if given else "no")
        super().__post_init__()
