"""Overrides for how a file is read. None leaves each to be found from the file."""

from dataclasses import dataclass
from typing import ClassVar

from priorscope._errors import PriorscopeError, quoted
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
    FIRST_RULES: ClassVar[int] = 1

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
    numeric: tuple[str, ...] | None = setting(
        None,
        Columns("Numbers", may_be_empty=True),
        "Columns whose codes are amounts, although the file labels them or calls them nominal.",
    )
    reading_rules: int = setting(
        2,
        Number("Reading rules", FIRST_RULES, 2, whole=True),
        "1 reads a table as Priorscope 0.1.0 did, for the links and runs that it saved.",
    )

    def __post_init__(self) -> None:
        if isinstance(given := vars(self)["header"], bool):
            object.__setattr__(self, "header", "yes" if given else "no")
        super().__post_init__()
        for name in self.numeric or ():
            if name in (self.categorical or ()):
                raise PriorscopeError(
                    f"{quoted(name)} is marked both as numbers and as categories. Choose one."
                )

    @property
    def has_first_rules(self) -> bool:
        """Whether the table must be read as when an earlier link or saved run was made.

        Those rules sort labels and merge equal ones, ignore a nominal measure, take Stata's years
        for dates, keep a leftover index, and leave labels that group the noise out of the inputs.
        """
        return self.reading_rules == self.FIRST_RULES
