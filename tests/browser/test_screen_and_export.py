"""What is painted, what the page was sent and what is exported are the same numbers."""

import re
import zipfile

import numpy as np
import pandas as pd

from priorscope._plots.view import VIEWS
from support.browser import pixel_of

LINK = "?source=robot-arm&priors=ard,gaussian&hidden=2&max_iterations=100&left_out=3&folds=2"
LINK += '&pins=[{"slot":1,"prior":"gaussian","hidden":0}]&beliefs=["y2 below 3"]'


def exported_numbers(tab):
    download = tab.download("Numbers of this view")
    if not download.suggested_filename.endswith(".zip"):
        return {download.suggested_filename: pd.read_csv(download.path())}
    with zipfile.ZipFile(download.path()) as archive:
        return {name: pd.read_csv(archive.open(name)) for name in archive.namelist()}


def test_every_view_exports_the_numbers_that_it_shows(visit):
    tab = visit(LINK)
    tab.until_finished()
    tab.until(lambda: not re.search("Starting|Searching|Warming|Sampling", tab.text(".state")))
    for view in [*VIEWS, "compare"]:
        tab.open_view(view)
        tab.until(lambda view=view: tab.marks("pareto-k" if view == "compare" else view))
        tab.until_finished()
        tab.until(lambda: not tab.text(".progress"))
        files = exported_numbers(tab)
        charts = {name.removesuffix(".csv"): each for name, each in files.items() if "mark" in each}
        assert set(charts) == {
            name.removeprefix("part part-")
            for name in tab.page.locator(".part:has(.surface):visible").evaluate_all(
                "parts => parts.map(each => each.className)"
            )
        }
        for name, numbers in charts.items():
            marks = tab.marks(name)
            for column in {"x", "y", "lower", "upper", "value"} & set(numbers):
                shown = [value for each in marks for value in each.get(column, ())]
                shown = [value for value in shown if value is not None]  # a break in a line
                np.testing.assert_allclose(numbers[column].dropna(), shown, err_msg=name)


def test_the_painted_curve_lies_where_the_axes_say(tab):
    tab.until_converged("flat", "jeffreys")
    curve = tab.series("jeffreys", 2)
    expected = pixel_of(tab.facet("fit", 2, 2), np.array(curve["x"]), np.array(curve["y"]))
    (lines,) = tab.painted("fit-lines")
    corner = tab.page.locator(".part-fit .canvas").bounding_box()
    painted = [np.add(list(lines[f"{axis}s"][-1]), corner[axis]) for axis in "xy"]
    np.testing.assert_allclose(painted, expected, atol=0.01)
