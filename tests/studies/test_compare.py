import json

import numpy as np
import pandas as pd
import pytest

import priorscope

SEPAL = ["iris", "--inputs", "sepal_length"]


def test_the_json_and_the_files_of_a_sweep(command, tmp_path):
    code, out, _ = command(
        "compare",
        *SEPAL,
        "--priors",
        "flat",
        "--bound",
        "1,5",
        "--json",
        "--out",
        tmp_path,
        "--format",
        "svg",
    )
    report = json.loads(out)
    tight, loose = report["models"]
    assert (code, report["cv"], report["winner"]) == (0, "loo", "Flat, B = 5")
    assert (tight["prior"], tight["hidden"], tight["bound"], tight["converged"]) == (
        "flat",
        2,
        1,
        True,
    )
    assert 150 * np.log(1 / 3) < tight["elpd"] < loose["elpd"] - 4 * loose["se"]
    assert report["probabilities"] == [[0.5, 0], [1, 0.5]]
    wall = pd.read_csv(tmp_path / "sweep-bound.csv").query(
        "y_axis == '% of draws' and mark == 'dots'"
    )
    assert wall["y"].tolist() == pytest.approx(
        [100 * tight["wall_share"], 100 * loose["wall_share"]]
    )
    for name in "utility", "differences", "calibration", "pareto-k", "curves-by-bound":
        assert (tmp_path / f"{name}.svg").read_text().count("<path") > 5


def test_the_summary_ranks_on_test_rows(command):
    code, out, _ = command("compare", *SEPAL, "--bound", 4, "--cv", "test", "--test-share", 0.2)
    assert code == 0
    for expected in "summed over 30 rows", "row beats the column", "No real difference":
        assert expected in out


def test_test_scores_are_those_of_the_predictions():
    options = {"inputs": "sepal_length", "bound": 4, "test_share": 0.3}
    result = priorscope.fit("iris", **options)
    rows = result.data.query("part == 'test'")
    means = result.predict(rows).xs("mean", axis=1, level=1).to_numpy()
    truth = pd.get_dummies(rows["species"]).to_numpy()
    scores = priorscope.compare({"ours": result}, cv="test").pointwise("ours")
    np.testing.assert_allclose(scores["log-density"], np.log(means[truth]))
    np.testing.assert_allclose(scores["brier"], ((means - truth) ** 2).sum(axis=1))
    np.testing.assert_array_equal(
        scores["error-rate"], means.argmax(axis=1) != truth.argmax(axis=1)
    )


def test_runs_with_other_inputs_can_be_ranked_but_not_other_rows():
    sepal, petal = (
        priorscope.fit("iris", inputs=name, bound=4) for name in ("sepal_length", "petal_length")
    )
    assert priorscope.compare({"sepal": sepal, "petal": petal}).winner == "petal"
    fewer = priorscope.fit("iris", inputs="sepal_length", bound=4, left_out=[1])
    with pytest.raises(priorscope.PriorscopeError, match="different rows"):
        priorscope.compare([sepal, fewer])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--priors", "flat,jefreys"], "Did you mean 'jeffreys'"),
        (["--priors", "gp", "--sampler", "hmc"], "only the tuned sampler"),
        (["--hidden", "2,2.5"], "whole number"),
        (["--cv", "test"], "no test rows"),
        (["--cv", "loo", "--fold-by", "sepal_width"], "Use k-fold"),
        (["--utility", "squared-error"], "the utilities are"),
        (["--width", "noise=1"], "None of these priors has widths"),
        (["--scheduler", "nonsense://127.0.0.1:1"], "Cannot reach a Dask scheduler"),
        (["--format", "gif"], "no figure format"),
    ],
)
def test_mistakes_get_a_message_and_no_output(command, arguments, message):
    code, out, error = command("compare", *SEPAL, *arguments)
    assert (code, out) == (2, "")
    assert message in error
