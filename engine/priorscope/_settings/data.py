"""Which data a run is given, and how their columns are used."""

from dataclasses import dataclass, replace

from priorscope._errors import PriorscopeError
from priorscope._registry import listed_in
from priorscope._settings.fields import Choice, Columns, Listed, Number, Switch, Text, setting
from priorscope._settings.file import FileSettings

CLASSIFICATION = "classification"
REGRESSION = "regression"
COUNTS = "counts"
NO_WEIGHTS = "none"
DATE_ORDERS = ("day-first", "month-first", "year-first")
LARGEST_SEED = 2**32 - 1
MOST_EDITS = 300


@dataclass(frozen=True)
class DataSettings(FileSettings):
    source: str = setting("iris", Text("Data set"), "The observations that every prior is given.")
    target: tuple[str, ...] | None = setting(
        None,
        Columns("Target", unset="the data set's own, else the last column"),
        "The column to predict, or several of numbers.",
    )
    inputs: tuple[str, ...] | None = setting(
        None,
        Columns("Inputs", unset="the data set's own, else the rest"),
        "The columns from which the network predicts.",
    )
    task: str | None = setting(
        None,
        Choice(
            "Task",
            listed_in("_likelihoods", "likelihoods").keys(),
            optional=True,
            unset="judged from the target",
        ),
        "What the target holds. Text, or up to 10 whole numbers that recur, suggests classes.",
    )
    groups: tuple[str, ...] | None = setting(
        None,
        Columns("Noise groups", may_be_empty=True, unset="the data set's own, else none"),
        "Columns whose combinations get their own noise. An amount counts as zero or not.",
    )
    fold_by: str | None = setting(
        None,
        Text("Keep together in folds"),
        "In k-fold, rows that share this column's value are held out together.",
    )
    standardize: bool = setting(
        True,
        Switch("Standardise"),
        "Scale each column to mean 0 and standard deviation 1. Priors and the bound apply "
        "on that scale.",
    )
    replicate: int = setting(
        1,
        Number("Sample number", 1, LARGEST_SEED, whole=True),
        "Each number draws another simulated sample, and another random test share.",
    )
    test_share: float = setting(
        0.0,
        Number("Share of test rows", 0, 0.9),
        "Hold out this share of the rows at random, evenly over the classes or the target.",
    )
    split_by: str | None = setting(
        None,
        Text("Train/test column", unset="one named split"),
        "A column that marks rows as train or test.",
    )
    left_out: tuple[int, ...] = setting(
        (),
        Listed("Rows left out", Number("A row to leave out", 1, 1e9, whole=True), MOST_EDITS),
        "Rows to ignore, counted from 1 below the header.",
    )
    added: tuple[tuple[float, ...], ...] = setting(
        (),
        Listed(
            "Added points",
            Listed("An added point", Number("An added value", -1e100, 1e100), 1001),
            MOST_EDITS,
        ),
        "Further training rows: the inputs, then the target or the class's place from 0, as in "
        "[[4.5, 2]].",
    )
    target_scale: str = setting(
        "standard",
        Choice("Target's scale", ("standard", "robust")),
        "Standardise a regression's target by its mean and sd, or robustly, by its median "
        "and the median distance from that.",
    )
    date_order: str | None = setting(
        None,
        Choice("Date order", DATE_ORDERS, optional=True, unset="found from the dates"),
        "Which comes first in a date such as 01/02/03.",
    )
    gaps: str = setting(
        "drop",
        Choice("Treatment of gaps", {"drop": "Drop those rows", "fill": "Fill them in"}),
        "To fill them, a number takes the training median and gets an indicator, and a missing "
        "label becomes a level.",
    )
    row_weights: str | None = setting(
        None,
        Text("Row weights", unset="an SPSS file's own, else none"),
        f"A column that says how many cases each row stands for, or {NO_WEIGHTS}.",
    )
    exposure: str | None = setting(
        None,
        Text("Exposure"),
        "For counts: a column with the time, area or population over which each was counted.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.source:
            raise PriorscopeError("The data set has no name. Give a name or a path.")

    def unedited(self) -> "DataSettings":
        return replace(self, left_out=(), added=())

    @property
    def is_edited(self) -> bool:
        return bool(self.left_out or self.added)
