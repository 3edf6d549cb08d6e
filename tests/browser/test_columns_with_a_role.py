"""Row weights, exposures and filled gaps, from the upload to the curve."""

import numpy as np
import pandas as pd

import priorscope
from support.tables import INPUTS

LINE = {"prior": "gaussian", "hidden": 0}


def with_upload(visit, name, content=None):
    tab = visit("?tab=data&priors=gaussian&hidden=0")
    tab.upload(name, content or (INPUTS / name).read_bytes())
    tab.until(lambda: name in tab.text(".data-status .strip"))
    return tab


def assert_shows(tab, result, rows, output=0):
    tab.until_converged("gaussian")
    across, *_ = rows
    predictions = result.predict(pd.DataFrame(rows | {across: tab.series("gaussian")["x"]}))
    means = predictions.xs("mean", axis=1, level=1)
    np.testing.assert_allclose(tab.curve("gaussian", output), means.iloc[:, output], rtol=1e-5)


def test_tallies_are_fitted_as_the_cases_that_they_count(visit):
    tab = with_upload(visit, "tallies.csv")
    tab.choose("draft-target", "outcome")
    tab.choose("draft-row_weights", "beetles")
    tab.until(lambda: "of outcome (2 classes) from 1 input" in tab.text(".data-status .strip"))
    tab.act("accept")
    tab.until(lambda: "row_weights=beetles" in tab.page.url)
    result = priorscope.fit(INPUTS / "tallies.csv", target="outcome", row_weights="beetles", **LINE)
    assert_shows(tab, result, {"dose": None}, output=1)


def test_counts_with_an_exposure_are_drawn_as_a_rate(visit):
    tab = with_upload(visit, "visits.csv")
    tab.choose("draft-exposure", "days")
    tab.until(lambda: "exposure" in tab.text(".preview th"))
    tab.until(lambda: "Counts of visits from 1 input" in tab.text(".data-status .strip"))
    tab.act("accept")
    tab.until(lambda: "exposure=days" in tab.page.url)
    result = priorscope.fit(INPUTS / "visits.csv", exposure="days", **LINE)
    assert_shows(tab, result, {"treated": None, "days": 1})
    assert "days" in tab.facet("fit", 0, 0)["y"]["label"]


def test_the_note_on_dropped_rows_fills_their_gaps_in_one_click(visit):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dose": rng.normal(size=40), "age": rng.uniform(20, 80, 40)})
    table["response"] = table["dose"] + rng.normal(size=40)
    table.loc[:5, "age"] = np.nan
    tab = with_upload(visit, "gaps.csv", table.to_csv(index=False).encode())
    tab.until(lambda: "34 to train, 0 to test, 6 dropped" in tab.text(".data-status .strip"))
    tab.press("Fill them in")
    tab.until(lambda: "40 to train, 0 to test, 0 dropped" in tab.text(".data-status .strip"))
    tab.act("accept")
    tab.until(lambda: "gaps=fill" in tab.page.url)
    result = priorscope.fit(table, gaps="fill", **LINE)
    assert_shows(tab, result, {"dose": None, "age": table["age"].median()})
