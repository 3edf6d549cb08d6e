"""The bundled data sets: their credits and the roles of their columns."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from priorscope._data import generators
from priorscope._data.source import Source, Truth
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._registry import Registry, listed_in
from priorscope._settings import DataSettings
from priorscope._tables import Reading, read_table


@dataclass(frozen=True)
class Bundled:
    title: str
    credit: str
    table: str | Callable[[int], pd.DataFrame]  # a file's name, or a function of the replicate
    target: tuple[str, ...]
    inputs: tuple[str, ...] | None = None  # None means every other column
    note: str = ""
    truth: Truth | None = None
    groups: tuple[str, ...] = ()
    heading: str = "Predicting a class"  # in the page's gallery
    gist: str = ""  # likewise: what is predicted, and from what

    @property
    def about(self) -> str:
        return f"{self.note} {self.credit}".strip()


@functools.cache
def _bundled_table(file: str) -> pd.DataFrame:
    package_parent = Path(__file__).parents[2]
    installed = package_parent / "priorscope_datasets"
    folder = installed if installed.is_dir() else package_parent.parent / "assets" / "datasets"
    return read_table(folder / file).table


def _liver_by_drinks(_: int) -> pd.DataFrame:
    table = _bundled_table("liver.csv")
    intake = (table["drinks"] >= 3).map({True: "3 or more", False: "under 3"})
    return table[list(_BLOOD_TESTS)].assign(drinks=intake)


_BLOOD_TESTS = ("mcv", "alkphos", "sgpt", "sgot", "gammagt")
_LIVER_CREDIT = "BUPA Medical Research Ltd, donated by Richard Forsyth to the UCI repository."

IRIS = Bundled(
    "Iris",
    "Measured by Edgar Anderson; published by Fisher (1936).",
    "iris.csv",
    ("species",),
    gist="Three species of iris, from the sizes of their flowers.",
)
EQUATION_8 = Bundled(
    "Lee's Equation 8",
    "Simulated from Equation 8 of Lee (2005).",
    generators.equation_8,
    ("y",),
    note="The true curve has three units.",
    truth=Truth(("x",), generators.equation_8_truth),
    gist="Two simulated classes, from one input, with a known true curve.",
)
RIPLEY = Bundled(
    "Ripley's two classes",
    "Simulated by Ripley (1996).",
    "ripley_synth.csv",
    ("class",),
    gist="Two simulated classes that overlap in a plane.",
)
TWO_MOONS = Bundled(
    "Two moons",
    "Simulated.",
    generators.two_moons,
    ("moon",),
    note="Each class lies along half a circle, with Gaussian noise of sd 0.2.",
    truth=Truth(("x1", "x2"), generators.two_moons_truth),
    gist="Two simulated classes that curl around each other in a plane.",
)
PIMA = Bundled(
    "Pima diabetes",
    "US National Institute of Diabetes and Digestive and Kidney Diseases; Smith et al. "
    "(1988). The split is Ripley's (1996).",
    "pima.csv",
    ("diabetes",),
    gist="Diabetes, from seven medical measurements.",
)
LIVER = Bundled(
    "Liver (Lee's target)",
    _LIVER_CREDIT,
    "liver.csv",
    ("selector",),
    (*_BLOOD_TESTS, "drinks"),
    note="The target, selector, marks a train/test split and is not a diagnosis. It serves "
    "only to reproduce Lee's Table 1. For a meaningful target, use the liver data with "
    "drinks ≥ 3.",
    gist="A label with no meaning, kept only for Lee's Table 1.",
)
LIVER_DRINKS = Bundled(
    "Liver (drinks ≥ 3)",
    _LIVER_CREDIT,
    _liver_by_drinks,
    ("drinks",),
    note="Five blood tests predict three or more half-pints a day, the cut of Turney (1995).",
    gist="Drinking, from five blood tests.",
)
FOLIAGE = Bundled(
    "Foliage (stand-in)",
    "Vision Group, University of Massachusetts, donated by Carla Brodley to the UCI repository.",
    "foliage.csv",
    ("foliage",),
    note="A stand-in for Vehtari and Lampinen's private forest scenes.",
    gist="Whether a patch of a photograph shows leaves.",
)
MOTORCYCLE = Bundled(
    "Motorcycle crash",
    "Silverman (1985).",
    "motorcycle.csv",
    ("acceleration_g",),
    heading="Predicting a number",
    gist="A head's acceleration, against the time after an impact.",
)
TWO_CLUSTERS = Bundled(
    "Two clusters",
    "Simulated.",
    generators.two_clusters,
    ("y",),
    note="y is sin 2x, with Gaussian noise of sd 0.1. No x lies between −1.2 and 1.2.",
    truth=Truth(("x",), generators.two_clusters_truth),
    heading="Predicting a number",
    gist="A simulated curve, with no data in its middle.",
)
CONCRETE = Bundled(
    "Concrete (stand-in)",
    "Copyright Prof. I-Cheng Yeh; Yeh (1998).",
    "concrete.csv",
    ("compressive_strength",),
    note="A stand-in for Vehtari and Lampinen's private concrete data.",
    groups=("blast_furnace_slag", "fly_ash", "superplasticizer"),
    heading="Predicting a number",
    gist="Strength, from the mixture and its age.",
)
ROBOT_ARM = Bundled(
    "Robot arm",
    "Simulated from MacKay's (1992) formula.",
    generators.robot_arm,
    ("y1", "y2"),
    truth=Truth(("x1", "x2"), generators.robot_arm_truth),
    heading="Predicting a number",
    gist="A hand's position, from the angles of two joints.",
)
ROBOT_ARM_6 = Bundled(
    "Robot arm, six inputs",
    "Simulated from Neal's (1996) variant of MacKay's problem.",
    generators.robot_arm_six,
    ("y1", "y2"),
    note="x3 and x4 are noisy copies of x1 and x2; x5 and x6 are pure noise.",
    truth=Truth(("x1", "x2", "x3", "x4", "x5", "x6"), generators.robot_arm_truth),
    heading="Predicting a number",
    gist="The same, with four inputs that do not help.",
)
_FILE_STEMS = {"ripley_synth": "ripley"}


def _canvas(title: str, **corners: list[object]) -> Source:
    return Source(title, Reading(pd.DataFrame({"x": [0.0, 10.0], **corners})), is_blank=True)


CANVASES = {
    "canvas-classes": _canvas("Blank canvas: two classes", label=["A", "B"]),
    "canvas-curve": _canvas("Blank canvas: a curve", y=[-0.5, 10.5]),
}


def open_source(settings: DataSettings) -> Source:
    """Open a bundled data set by name, or else a file by path."""
    if settings.source in CANVASES:
        return CANVASES[settings.source]
    entry = CATALOG.get(_FILE_STEMS.get(settings.source, settings.source))
    if entry is None:
        path = Path(settings.source).expanduser()
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
            raise PriorscopeError(
                f"{quoted(settings.source)} is neither a file nor a bundled data set. "
                f"Check the path, or choose from {listing(CATALOG)}."
            )
        return Source(path.name, read_table(path, settings))
    make = entry.table
    table = _bundled_table(make) if isinstance(make, str) else make(settings.replicate)
    known = entry.target, entry.inputs, entry.truth, entry.groups
    return Source(entry.title, Reading(table), *known, is_bundled=True).retyped(settings)


def is_public(settings: DataSettings) -> bool:
    """Whether runs on these data may be shared among visitors: bundled, and not edited."""
    return settings.source in CATALOG and not settings.is_edited


CATALOG: Registry[Bundled] = listed_in("_data", "datasets")
