"""A table with a label in it: from choosing the target to predicting for new rows."""

import numpy as np
import pandas as pd
import pytest

import priorscope

RNG = np.random.default_rng(0)
SLOPES = {"east": 0.5, "north <b>": 2.0, "south": -1.0}
TABLE = pd.DataFrame({"site": RNG.choice(list(SLOPES), 90), "dose": RNG.uniform(0, 4, 90).round(2)})
TABLE.insert(
    0, "crop", (TABLE["site"].map(SLOPES) * TABLE["dose"] + RNG.normal(0, 0.3, 90)).round(2)
)
MODEL = {"target": "crop", "prior": "gaussian", "hidden": 3, "max_iterations": 256}


@pytest.fixture
def tab(arrive):
    tab = arrive("?tab=data&priors=gaussian&hidden=3&max_iterations=256")
    tab.upload("trial.csv", TABLE.to_csv(index=False).encode())
    tab.page.get_by_label("Predict this: crop").click()
    tab.until(lambda: "Regression of crop from 2 inputs" in tab.text(".data-status .strip"))
    tab.act("accept")
    tab.press("This tab only")
    tab.until(lambda: "trial.csv" in tab.link and tab.curve("gaussian"))
    tab.until_finished()
    return tab


def test_a_label_is_a_menu_and_each_level_gets_its_own_curve_and_dots(tab):
    assert not tab.card("maximum-likelihood")
    assert tab.page.locator("#control-x_input option").all_text_contents() == ["site", "dose"]
    tab.choose("x_input", "dose")
    tab.choose("held-0", "south")
    tab.until(lambda: len(curve := tab.curve("gaussian")) > 3 and curve[-1] < -3)
    assert tab.page.locator("#held [type=range]").count() == 0

    tab.choose("by", "site")
    for site, slope in SLOPES.items():
        (curve,) = tab.until(lambda site=site: tab.marks("fit", "line", f"Gaussian, {site}"))
        (dots,) = tab.marks("fit", label=f"Data, {site}")
        assert curve["y"][-1] == pytest.approx(slope * curve["x"][-1], abs=1)
        assert sorted(dots["y"]) == sorted(TABLE["crop"][TABLE["site"] == site])
    assert "site = north <b>" in tab.text(".key")

    tab.choose("x_input", "site")
    tab.until(lambda: tab.facet("fit", 0, 0)["y"]["ticks"] == list(SLOPES))
    tab.open_view("effects")
    tab.until(lambda: len(tab.marks("effects", "line")) == len(SLOPES))


def test_typed_pasted_and_uploaded_rows_get_the_librarys_predictions(tab):
    def assert_downloads(rows):
        with tab.page.expect_download() as caught:
            tab.act("export csv")
        found = pd.read_csv(caught.value.path())
        for prefix, noise in ("", False), ("new ", True):
            expected = result.predict(rows, noise=noise)["crop"]
            for end in "lower", "upper":
                np.testing.assert_allclose(found[f"{prefix}crop {end}"], expected[end])
        assert list(found["site"]) == list(rows["site"])
        assert list(found["row"]) == list(rows.index + 1)

    result = priorscope.fit(TABLE, **MODEL)
    tab.open_view("predict")
    tab.choose("row-0", "south")
    tab.type("row-1", "2.5")
    tab.until(lambda: "2.5" in tab.link and "south" in tab.text(".table-prediction-summary"))
    assert "held=" not in tab.link and "for 1 row." in tab.text(".predicted")
    assert_downloads(pd.DataFrame({"site": ["south"], "dose": [2.5]}))

    box = tab.page.locator(".for-prediction textarea")
    box.fill("Dose;Site\n1,5;east\n9;west\n")
    box.blur()
    tab.until(lambda: "'west'" in tab.text(".part-problem"))
    box.fill("dose;site\n1,5;east\n9;south\n")
    box.blur()
    tab.until(
        lambda: "for 2 rows." in tab.text(".predicted") and "outside" in tab.text(".predicted")
    )
    assert_downloads(pd.DataFrame({"site": ["east", "south"], "dose": [1.5, 9]}))

    tab.page.reload()
    tab.until(lambda: "for 2 rows." in tab.text(".predicted"))
    assert box.input_value().endswith("9;south\n")
    box.fill("1,east")
    box.blur()
    tab.until(lambda: "a line that names the columns" in tab.text(".part-problem"))

    with_gaps = TABLE[:40].assign(dose=TABLE["dose"].mask(TABLE.index.isin([0, 5])))
    tab.upload("new.csv", with_gaps.to_csv(index=False).encode())
    tab.until(lambda: "Gaps leave out 2 rows, starting with row 1." in tab.text(".predicted"))
    tab.page.reload()
    tab.until(lambda: "The first 30 of 38 rows" in tab.text("#parts"))
    tab.until_finished()
    assert_downloads(with_gaps.dropna())
