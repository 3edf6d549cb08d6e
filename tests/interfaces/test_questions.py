"""The questions on the command line, in comparisons and sweeps, and through ArviZ."""

import io
import json
import pickle

import arviz
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope
from priorscope._priors.base import PRIORS
from priorscope_dashboard._controls.edits import apply_edit
from priorscope_dashboard._session.link import from_query
from support.scripts import run_script
from support.session import exported, opened, settle

RNG = np.random.default_rng(0)
X = np.linspace(-2, 2, 40)
TABLE = pd.DataFrame(
    {"x": X, "<i>z</i>": RNG.normal(size=40), "y": np.tanh(3 * X) + RNG.normal(0, 0.3, 40)}
)
CLASSES = TABLE.assign(y=np.where(TABLE["y"] + RNG.normal(0, 0.7, 40) > 0, "up", "down"))
FEW = {"warmup": 60, "max_iterations": 64}
EVERYTHING = "effects", "checks", "prior_checks", "sensitivity", "evidence", "followed"


@pytest.mark.parametrize("prior", [name for name in PRIORS if PRIORS.is_built_in(name)])
def test_every_question_has_an_answer_under_every_prior(prior):
    result = priorscope.fit(CLASSES, prior=prior, hidden=1, bound=5, **FEW)
    answers = result.answers(*EVERYTHING, follow="x=1 vs x=-1", effort=0.1).to_dict()
    json.dumps(answers, allow_nan=False)
    assert answers["effects"]["importance"]["inputs"][0] == "x"
    assert answers["followed"]["values"]["up"]["probability_positive"] > 0.95
    assert -30 < answers["evidence"]["log"] < -10
    assert all(each["sentence"].endswith(".") for each in answers.values())


def test_the_command_answers_them_and_keeps_the_rest_if_one_is_refused(command, tmp_path):
    TABLE.to_csv(file := tmp_path / "table.csv", index=False)
    flags = [f"--{name.replace('_', '-')}" for name in EVERYTHING[:-1]]
    options = "--follow", "x=1", "--max-iterations", 64, "--hidden", 1, "--effort", 0.1
    code, out, _ = command("fit", file, *flags, *options, "--prior", "ard", "--json")
    found = json.loads(out)
    expected = priorscope.fit(file, prior="ard", hidden=1, max_iterations=64).effect("x")
    assert (
        code == 0
        and found["effects"]["curves"]["x"]["values"]["y"]["mean"] == expected["y", "mean"].tolist()
    )
    assert set(EVERYTHING) < set(found)

    code, out, errors = command(
        "fit",
        file,
        *flags,
        *options,
        "--prior",
        "jeffreys",
        "--figures",
        tmp_path,
        "--format",
        "svg",
    )
    assert (
        code == 1
        and "σ's lower limit" in errors
        and "'x' matters most" in out
        and "With x = 1, y is" in out
    )
    report = (tmp_path / "report.html").read_text("utf-8")
    places = [
        report.index(each)
        for each in ("Which inputs matter", "Fitted curves", "How far the answers")
    ]
    assert places == sorted(places) and "<i>" not in report
    assert command("fit", file, "--follow", "w=1")[0] == 2


def test_a_sweep_over_a_width_follows_a_contrast():
    options = {"hidden": 0, "follow": "x=1 vs x=0", "sweep": {"input_weights": [0.01, 0.1, 10]}}
    swept = priorscope.compare(TABLE, priors=["gaussian", "flat"], **options)
    found = swept.followed["y"]
    assert found.index[0] == "Gaussian, input weights 0.01" and found.index[-1] == "Flat"
    slope = np.linalg.lstsq(TABLE.assign(y=1.0), TABLE["y"])[0][0]
    assert found["mean"].iloc[:3].is_monotonic_increasing
    assert abs(found["mean"].iloc[0]) < 0.02 and found["mean"].iloc[2] == pytest.approx(
        slope, abs=0.02
    )
    assert next(name for name in swept.tables if "-by-" in name) == "followed-by-input_weights"
    for sweep, message in (
        ({"output_weights": [1, 2]}, "no difference"),
        ({"sigma": [1]}, "no setting"),
        ({"hidden": [1]}, "once"),
    ):
        with pytest.raises(priorscope.PriorscopeError, match=message):
            priorscope.compare(TABLE, priors="gaussian", **options | {"sweep": sweep})


def test_models_are_averaged_by_stacking_or_by_evidence():
    results = {
        "line": priorscope.fit(TABLE, prior="gaussian", hidden=0),
        "step": priorscope.fit(
            TABLE, prior="gaussian", hidden=1, inputs="x", widths={"input_weights": "0.4"}
        ),
    }
    compared, rows = priorscope.compare(results, evidence=True, effort=0.2), TABLE.iloc[[3, 22]]
    densities = np.exp([compared.pointwise(name)["log-density"] for name in results])
    shares = np.linspace(0, 1, 1001)
    best = shares[
        np.log(np.outer(shares, densities[0]) + np.outer(1 - shares, densities[1]))
        .sum(axis=1)
        .argmax()
    ]
    assert compared.weights()["line"] == pytest.approx(best, abs=0.002)
    odds = np.exp(compared.evidence["log"] - compared.evidence["log"].max())
    np.testing.assert_allclose(compared.weights("evidence"), odds / odds.sum())
    assert compared.evidence["log"]["line"] == results["line"].evidence(effort=0.2).log

    for average in "stacking", "evidence":
        found, weights = (
            compared.predict(rows, average=average, noise=True)["y"],
            compared.weights(average),
        )
        draws = {
            name: each.draws(rows, noise=True).values.reshape(-1, 2)
            for name, each in results.items()
        }
        means = sum(
            weights[name] * each.predict(rows)["y", "mean"] for name, each in results.items()
        )
        np.testing.assert_allclose(found["mean"], means, atol=0.01)
        below = sum(
            weights[name] * (each < found["upper"].to_numpy()).mean(axis=0)
            for name, each in draws.items()
        )
        np.testing.assert_allclose(below, 0.975, atol=4 * np.sqrt(0.025 / 400))


def test_the_command_sweeps_weighs_and_predicts(command, tmp_path):
    TABLE.to_csv(file := tmp_path / "table.csv", index=False)
    options = "--priors", "gaussian", "--hidden", 0, "--sweep", "data_weight=0.5,1", "--effort", 0.1
    asked = "--follow", "x", "--predict", file, "--average", "evidence"
    code, out, _ = command("compare", file, *options, *asked, "--json")
    found = json.loads(out)
    assert "at weight 1" in found["evidence"][0]["problem"]
    assert code == 0 and len(found["predictions"]["y"]["mean"]) == 40
    assert found["weights"]["evidence"] == [0.0, 1.0] and len(found["followed"]["models"]) == 2
    assert "The average gives 100% to" in command("compare", file, *options, *asked)[1]
    TABLE[["y"]].to_csv(bad := tmp_path / "bad.csv", index=False)
    code, _, errors = command("compare", file, *options, "--predict", bad)
    assert code == 2 and "[1/" not in errors


@pytest.mark.parametrize(
    "query",
    [
        "tab=sweep&swept=noise&sweep_values=0.1,1&follow=time_ms%3D20",
        "tab=evidence&sizes=0,1&effort=0.1",
    ],
)
def test_the_pages_script_repeats_its_sweep(query):
    session = opened(*from_query(f"?source=motorcycle&priors=gaussian&started=true&{query}"))
    settle(session)
    name = "followed-by-noise" if "follow" in query else "sweep-hidden"
    shown = pd.read_csv(io.BytesIO(exported(session, "csv")[f"{name}.csv"]))
    names, _ = run_script(exported(session, "script"))
    np.testing.assert_allclose(names["comparison"].tables[name]["y"], shown["y"])
    apply_edit(session, "set follow", "time=3")
    assert "Did you mean 'time_ms'" in session.state.notice
    session.close()


@pytest.mark.parametrize("table", [TABLE, CLASSES], ids=["numbers", "classes"])
def test_arviz_checks_a_saved_run(table, tmp_path):
    mpl.use("agg")
    result = priorscope.fit(table, prior="gaussian", ess=2000)
    result.save(tmp_path / "run.nc")
    saved, live = arviz.from_netcdf(tmp_path / "run.nc"), result.to_arviz()
    for group in "posterior_predictive", "log_prior":
        assert saved[group].equals(live[group])
    plot = arviz.plot_ppc_dist if table is TABLE else arviz.plot_ppc_pava
    assert plot(saved, backend="matplotlib").viz["figure"].item().axes[0].get_lines()
    pit = arviz.loo_pit(live, var_names="y")["y"]
    assert pit.shape == (40,)
    if table is TABLE:
        np.testing.assert_allclose(pit, result.checks().pit["y"], atol=4 * np.sqrt(0.5 / 1000))


def test_arviz_checks_each_of_several_targets():
    result = priorscope.fit(TABLE, target=["y", "<i>z</i>"], prior="gaussian")
    groups = result.to_arviz()
    groups.log_likelihood["y2"] = groups.log_likelihood["y"]
    pit = arviz.loo_pit(groups, var_names="y2")["y2"]
    assert stats.kstest(pit, "uniform").pvalue > 1e-3


def test_draws_are_what_predict_summarises():
    result, rows = priorscope.fit(CLASSES, prior="gaussian"), CLASSES.iloc[[5, 30]]
    draws = result.draws(rows)
    assert draws.dims == ("chain", "draw", "row", "output") and draws["row"].values.tolist() == [
        5,
        30,
    ]
    expected = result.predict(rows)["up"]
    np.testing.assert_allclose(
        draws.sel(output="up").quantile(0.975, ["chain", "draw"]), expected["upper"]
    )
    outcomes = result.draws(rows, noise=True)
    assert (outcomes.sum("output") == 1).all()
    np.testing.assert_allclose(
        outcomes.sel(output="up").mean(["chain", "draw"]), expected["mean"], atol=0.08
    )
    assert pickle.loads(pickle.dumps(result)).draws(rows).equals(draws)


def test_results_and_comparisons_display_users_text_as_text():
    result = priorscope.fit(TABLE, prior="ard", **FEW)
    for each in result, priorscope.compare({"<i>z</i>": result}):
        html = each._repr_html_()
        assert "<table" in html and "<img" in html and "&lt;i&gt;z" in html and "<i>" not in html
