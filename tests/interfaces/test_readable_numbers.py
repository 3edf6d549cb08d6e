"""A figure's CSV can be read without the figure: places have their names and true values."""

import io
import math

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._plots import number_files

RNG = np.random.default_rng(0)
TEAMS = [f"team {letter}" for letter in "abcdefghi"]
TABLE = pd.DataFrame(
    {"small": RNG.normal(size=90), "large": RNG.normal(size=90), "team": TEAMS * 10}
)
TABLE["y"] = TABLE["small"] + 9 * TABLE["large"] + TABLE.index % 9 + RNG.normal(size=90)
LINE = {"prior": "gaussian", "hidden": 0}


def files_of(report):
    files = number_files(report._findings)
    return {name[:-4]: pd.read_csv(io.BytesIO(content)) for name, content in files.items()}


@pytest.fixture(scope="module")
def result():
    return priorscope.fit(TABLE, **LINE)


@pytest.fixture(scope="module")
def files(result):
    return files_of(result.report("sensitivity"))


def test_importance_names_its_inputs(result, files):
    dots = files["importance"].query("mark == 'dots'").set_index("y_name")
    expected = result.importance()["y"]
    pd.testing.assert_series_equal(dots["x"], expected["mean"], check_names=False)
    assert set(files["importance"].query("mark == 'spans'")["y_name"]) == set(expected.index)


def test_sensitivity_names_its_quantities(result, files):
    dots = files["sensitivity"].query("mark == 'dots'").set_index("y_name")["x"]
    expected = result.sensitivity().droplevel(["kind", "output"])["prior_shift"]
    assert len(dots) > 3
    np.testing.assert_allclose(dots, expected[dots.index])


def test_every_file_has_its_title(files):
    assert set(files["effects"]["title"]) == {"The effect of each input on y"}
    assert all(frame["title"].notna().all() for frame in files.values())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("data_weight", [0, 0.1, 5]),
        pytest.param("hidden", [0, 1, math.inf], marks=pytest.mark.long),
    ],
)
def test_a_sweep_has_the_values_that_were_swept(name, values):
    swept = {"hidden": values} if name == "hidden" else {"hidden": 0, "sweep": {name: values}}
    options = {"inputs": ["large"], "priors": "gaussian", "follow": "large", "max_iterations": 16}
    comparison = priorscope.compare(TABLE[:30], cv="kfold", folds=2, **options, **swept)
    files = files_of(comparison)
    assert files[f"followed-by-{name}"].query("mark == 'line'")["x"].tolist() == values
    scores = files[f"sweep-{name}"].query("mark == 'line'")
    assert scores["x"].tolist() == values
    np.testing.assert_allclose(scores["y"], comparison.models["elpd"])
    chances = comparison.probabilities()
    for cell in files["utility"].query("mark == 'cells'").itertuples():
        assert cell.value == pytest.approx(chances.loc[cell.y_name, cell.x_name])
