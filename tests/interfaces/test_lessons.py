"""What each lesson says can be seen, checked against the runs that its steps start."""

import numpy as np
import pytest
from scipy import stats

from priorscope import Result
from priorscope._analysis import Pair, Traits
from priorscope._analysis.chains import autocorrelations, chain_means, rank_histograms
from priorscope._analysis.hyperparameters import hyperparameter_records
from priorscope._plots.belief_answers import accounts_of, prior_sample
from priorscope._plots.depth import depth_chart
from priorscope._posterior.blocks import LOG_LIKELIHOOD
from priorscope_dashboard._lessons.catalog import LESSONS
from support.lessons import at_step, curves, session_of_lessons, summary, traced
from support.waiting import eventually

SETOSA = 0
VIRGINICA = 2

session = pytest.fixture(session_of_lessons)


def test_weights_cannot_be_read(session):
    fit = at_step(session, "weights", 2)["maximum-likelihood"]
    curve = curves(session, fit)[:, 0, 0]
    model, draws = fit.sample()
    units = model.unit_contributions(draws[0], session.state.context.axis.rows, 0)
    assert np.count_nonzero(np.diff(np.diff(curve, 2) > 0)) == 3
    assert (np.ptp(units, axis=0) > 100 * np.ptp(curve)).all()
    flat = at_step(session, "weights", 3)["flat"]
    weights = traced(session, flat)
    assert flat.snapshot.converged
    assert min(-weights.min(), weights.max()) > 0.9 * 20
    assert (np.abs(np.sign(weights).mean(axis=1)) < 0.5).all()  # each chain takes both signs
    assert traced(session, at_step(session, "weights", 4)["flat"]).std() < 0.1


def test_a_flat_prior_is_not_flat_on_curves(session):
    def near_certainty(step):
        prior = at_step(session, "flat-is-not-flat", step)["flat"].prior
        return np.mean(np.abs(curves(session, prior) - 0.5) > 0.45)

    assert near_certainty(1) > 0.7
    assert near_certainty(2) < 0.02
    assert summary(session, at_step(session, "flat-is-not-flat", 3)["flat"]).width.mean() > 0.8


@pytest.mark.long
def test_flat_against_jeffreys(session):
    def bump(fit):
        near = summary(session, fit, [[4.5], [4.9], [5.3]])
        before, at, after = near.mean[:, VIRGINICA]
        return at - max(before, after), near.width[1, VIRGINICA]

    fits = at_step(session, "flat-against-jeffreys", 1)
    flat, jeffreys = (summary(session, fits[prior]) for prior in ("flat", "jeffreys"))
    assert (
        np.abs(flat.mean - jeffreys.mean).max()
        < 0.1
        < min(flat.width.mean(), jeffreys.width.mean())
    )

    fits = at_step(session, "flat-against-jeffreys", 2)
    (height, width), (flat_height, flat_width) = bump(fits["jeffreys"]), bump(fits["flat"])
    assert (height > 0.02, flat_height < 0, width > 2 * flat_width) == (True, True, True)
    rows = session.state.data.train
    assert rows.numbers[(rows.outputs[:, VIRGINICA] > 0) & (rows.inputs[:, 0] < 5.6)] == [107]
    assert bump(at_step(session, "flat-against-jeffreys", 3)["jeffreys"])[0] < 0.005

    at_step(session, "flat-against-jeffreys", 4)
    assert session.studies.current.findings.tables[0].frame["Behind by"][1] < 4


@pytest.mark.long
def test_the_bound_matters(session):
    fits = at_step(session, "bound", 2)
    for key, edge, wall in ("pin-1", 0.75, 0.9), ("flat", 0.95, 0.45):
        assert summary(session, fits[key]).mean[-1, VIRGINICA] == pytest.approx(edge, abs=0.03)
        assert fits[key].snapshot.wall_share == pytest.approx(wall, abs=0.1)
    at_step(session, "bound", 3)
    scores, lines = session.studies.current.findings.charts
    assert list(scores.plots[0].x_ticks.values()) == ["2", "5", "10", "20", "50", "100"]
    assert np.ptp(scores.plots[0].marks[1]["y"][1:]) < 4
    assert np.ptp([mark["y"][-1] for mark in lines.plots[VIRGINICA].marks[1:]]) > 0.15


@pytest.mark.long
def test_what_ard_finds(session):
    session.act("lesson ard 3")
    eventually(lambda: session.state.fits()[-1].snapshot.iteration > 700, 300)
    fit = session.state.fits()[-1]
    relevance = [
        each["median"]
        for each in hyperparameter_records(fit.snapshot.model, fit.snapshot.draws, 0.95)[:6]
    ]
    assert max(relevance[4:]) < min(relevance[:2]) / 10
    assert np.ptp(summary(session, fit).mean, axis=0).max() < 0.02 * np.ptp(
        session.state.data.train.outputs
    )


def test_a_chain_that_has_not_mixed(session):
    def signs(step):
        fit = at_step(session, "unmixed", step)["flat"]
        run, values = fit.snapshot, traced(session, fit)
        means = chain_means(run.model, run.draws, session.state.context.axis.rows)[..., VIRGINICA]
        unevenness = np.abs(rank_histograms(values, 20) - 1).mean()
        return np.array(
            [
                run.check.rhat - 1,
                unevenness,
                autocorrelations(values, 41)[:, 10].mean(),
                np.ptp(means, axis=0).max(),
            ]
        )

    climbing = at_step(session, "unmixed", 1)["flat"].snapshot.draws[..., LOG_LIKELIHOOD]
    assert climbing[:, -100:].mean() > climbing[:, :100].mean() + 5
    assert (signs(2) > [0.3, 0.4, 0.5, 0.15]).all()
    assert (signs(3) < [0.01, 0.2, 0.15, 0.05]).all()


def test_leaving_a_lesson_returns_to_ones_own_settings(session):
    before = session.state.settings
    for action in "lesson weights 1", "lesson weights 2", "close-lesson", "leave-lesson":
        session.act(action)
    assert session.state.settings == before


def test_the_tour(session):
    def bends(values):
        """How far a curve of virginica travels up and down, on average."""
        return np.abs(np.diff(values[:, VIRGINICA], axis=0)).sum(axis=0).mean()

    fits = at_step(session, "tour", 2)
    flat, jeffreys = (curves(session, fits[name].prior) for name in ("flat", "jeffreys"))
    assert np.mean(np.abs(flat - 0.5) > 0.45) > 0.5
    assert bends(jeffreys) > 2 * bends(flat)
    fits = at_step(session, "tour", 3)
    flat, jeffreys = (summary(session, fits[name]) for name in ("flat", "jeffreys"))
    x, (low, high) = session.state.context.axis.x, session.state.data.input_range("sepal_length")
    inside = (low <= x) & (x <= high)
    assert np.abs(flat.mean - jeffreys.mean)[inside].max() < 0.1
    assert flat.width[0, SETOSA] > 1.5 * jeffreys.width[0, SETOSA]
    assert jeffreys.width[-1, SETOSA] > 1.5 * flat.width[-1, SETOSA]


def test_the_lesson_that_may_not_converge_says_so_at_every_step():
    assert all("not agree" in step.html.striptags() for step in LESSONS["ard"].steps)


def inside(session):
    x, (low, high) = session.state.context.axis.x, session.state.data.input_range("time_ms")
    return (low <= x) & (x <= high)


def test_beyond_the_data(session):
    fits, rows = at_step(session, "beyond", 2), session.state.data.train
    network, process = (summary(session, fits[key]) for key in ("gaussian", "gp"))
    gaps = np.abs(network.mean - process.mean)[inside(session)]
    assert gaps.mean() < 0.03 * np.ptp(rows.outputs)
    assert np.ptp(network.mean[-30:]) < 0.03 * np.ptp(rows.outputs)
    assert process.mean[-1, 0] == pytest.approx(rows.outputs.mean(), abs=1)
    assert process.width[-1, 0] > 2 * network.width[-1, 0]

    far = summary(session, at_step(session, "beyond", 3)["gaussian"], [[110], [220], [440]])
    assert (far.width[1:] > 1.8 * far.width[:-1]).all()


def prior_curves(session, fit):
    return curves(session, fit.prior)[:, 0]


def test_width_and_the_gaussian_process(session):
    def turns(values):
        return (np.diff(values, axis=0).min(axis=0) < 0) & (np.diff(values, axis=0).max(axis=0) > 0)

    one, many = (prior_curves(session, at_step(session, "width", at)["gaussian"]) for at in (1, 2))
    assert not turns(one.round(6)).any() and turns(many).mean() > 0.5
    assert many.std() == pytest.approx(one.std(), rel=0.2)
    assert stats.normaltest(many[60]).pvalue > 1e-3
    fits = at_step(session, "width", 3)
    limit, wide = (summary(session, fits[key]).mean for key in ("gaussian", "pin-1"))
    assert np.abs(limit - wide).max() < 0.06 * np.ptp(session.state.data.train.outputs)


def test_deep_networks_and_the_edge_of_chaos(session):
    def by_layer(step):
        """The verdict, and for each layer its curves' median range and number of turns."""
        fits = at_step(session, "depth", step)
        edge, *layers = depth_chart([fits["gaussian"]], session.state.context).plots
        values = np.array([[mark.columns["y"] for mark in plot.marks] for plot in layers])
        turns = np.count_nonzero(np.diff(np.diff(values) > 0), axis=-1)
        return edge.subtitle, np.median(np.ptp(values, axis=-1), axis=1), np.median(turns, axis=1)

    verdict, ranges, _ = by_layer(1)
    assert "flat" in verdict and ranges[-1] < ranges[0] / 10
    verdict, _, turns = by_layer(2)
    assert "steeper" in verdict and turns[0] < turns[2] < turns[5] and turns[5] > 5 * turns[0]
    verdict, ranges, _ = by_layer(3)
    assert "about as steep" in verdict and 1 / 3 < ranges[-1] / ranges[0] < 3
    model, draws = at_step(session, "depth", 4)["moderate-ard"].sample()

    def share_with_a_dip(layer):
        units = np.array(
            [model.units(draw, session.state.context.axis.rows)[layer] for draw in draws]
        )
        rises = np.diff(units, axis=1)
        both_ways = np.minimum(rises.clip(0).sum(axis=1), -rises.clip(max=0).sum(axis=1))
        return np.mean(both_ways.max(axis=1) > 0.5)

    assert share_with_a_dip(1) == 0
    assert share_with_a_dip(2) > 0.5


def test_heavy_tails_and_sparsity(session):
    def unevenness(fit):
        """The largest rise among the curves that are drawn, against a typical one."""
        values = prior_curves(session, fit)
        rises = np.ptp(values[:, np.linspace(values.shape[1] - 1, 0, 20).astype(int)], axis=0)
        return rises.max() / np.median(rises)

    fits = at_step(session, "heavy-tails", 1)
    assert unevenness(fits["student-t"]) > 10 > 3 > unevenness(fits["gaussian"])
    fits = at_step(session, "heavy-tails", 2)
    plain, sparse = (
        Result(fits[key].snapshot).importance()["yes"] for key in ("gaussian", "horseshoe")
    )
    assert plain.index[0] == sparse.index[0] == "glucose"
    assert sparse["lower"]["blood_pressure"] < 0.003 < 0.01 < plain["lower"]["blood_pressure"]


def test_occams_razor(session):
    def table(step):
        at_step(session, "occam", step)
        return session.studies.current.findings.tables[0].frame

    linear, *networks = table(1)["Log evidence"]
    assert linear - max(networks) > np.log(10)
    found = table(2)
    one, two, three, six = found["Log evidence"]
    assert two - one > 30 and np.ptp([two, three, six]) < 8
    assert found["BIC"].iloc[-1] < found["BIC"].max() - 8
    _, at_20, at_100 = (row for _, row in table(3).iterrows())
    assert at_20["Log evidence"] - at_100["Log evidence"] > 4
    assert at_100["elpd"] > at_20["elpd"] - 1


def test_an_approximation_against_the_exact_posterior(session):
    fits = at_step(session, "approximation", 2)
    rough, exact = (summary(session, fits[key]) for key in ("mackay", "hierarchical"))
    among = inside(session)
    assert np.abs(rough.mean - exact.mean)[among].max() < exact.width[among].mean() / 2
    assert rough.width[among].mean() == pytest.approx(exact.width[among].mean(), rel=0.25)
    assert (exact.width[[0, -1]] > 1.5 * rough.width[[0, -1]]).all()
    fits = at_step(session, "approximation", 3)
    rough, exact = (summary(session, fits[key]) for key in ("mackay", "hierarchical"))
    assert (rough.width[[0, -1]] > 1.5 * exact.width[[0, -1]]).all()


def test_do_you_need_a_network_at_all(session):
    def gap():
        return session.studies.current.findings.tables[0].frame["Behind by"][1]

    fits = at_step(session, "baseline", 2)
    assert gap() < 4
    for name in session.state.data.input_names:
        network, line = (Result(fits[key].snapshot).effect(name)["yes"] for key in ("ard", "pin-1"))
        assert line["mean"].between(network["lower"] - 0.01, network["upper"] + 0.01).all()
    fits = at_step(session, "baseline", 3)
    assert gap() > 50 and "4 units" in session.studies.current.findings.headline
    network, line = (Result(fits[key].snapshot).checks().flags for key in ("ard", "pin-1"))
    assert (
        "missed-pattern" in line and "missed-pattern" not in network and "uneven-noise" in network
    )


def test_draw_the_data(session):
    fit = at_step(session, "draw-the-data", 2)["gaussian"]
    among, edge = summary(session, fit, [[2.6], [10]]).width[:, 0]
    assert among < edge / 2


def test_set_the_scales(session):
    def bend_and_dip(step):
        fit = at_step(session, "set-the-scales", step)["gaussian"]
        bend = np.abs(np.diff(prior_curves(session, fit), 2, axis=0)).mean()
        return bend, summary(session, fit, [[21]]).mean.item()

    (gentle, missed), (sharp, followed) = bend_and_dip(2), bend_and_dip(3)
    assert sharp > 50 * gentle and followed < -100 < -50 < missed


def test_say_what_you_believe(session):
    def falls_and_widths(step):
        fit = at_step(session, "beliefs", step)["gaussian"]
        falls = np.diff(curves(session, fit)[:, 0], axis=0).min(axis=0) < -0.01
        return falls.mean(), summary(session, fit, [[0], [5], [10]]).width[:, 0]

    (free, wide), (rising, narrow) = falls_and_widths(1), falls_and_widths(2)
    assert free > 0.5 and rising < 0.05
    assert (narrow < wide).all()
    fit = at_step(session, "beliefs", 3)["gaussian"]
    assert [account.verdict.is_conflict for account in accounts_of(fit)] == [False, True]

    fits = at_step(session, "beliefs", 4)
    held = session.state.context.held_row
    network, process = (
        Traits.of(prior_sample(fits[key].prior.snapshot), 0, "time_ms", held)
        for key in ("gaussian", "gp")
    )
    assert [network.size, network.length] == pytest.approx([process.size, process.length], rel=0.15)
    assert network.monotone > 0.5
    assert process.monotone == pytest.approx(1 / 3, abs=0.06)

    fits = at_step(session, "beliefs", 5)
    places = np.c_[[session.state.context.trace_at, session.state.context.pair_at]]
    small, infinite = (
        Pair.of(*prior_sample(fits[key].prior.snapshot).predict(places)[:, 0], worth=1000)
        for key in ("gaussian", "pin-1")
    )
    assert infinite.is_gaussian and small.small_share > 2 * infinite.small_share


def test_an_answer_that_does_not_depend_on_the_prior(session):
    fits = at_step(session, "prior-dependence", 2)
    for key in "ard", "gaussian":
        result = Result(fits[key].snapshot)
        rise = result.contrast({"glucose": 160}, {"glucose": 100})["yes"].iloc[0]
        assert rise["lower"] < 0.3 and rise["mean"] == pytest.approx(1 / 3, abs=0.06)
        answer = result.sensitivity("glucose=160 vs glucose=100").loc["followed"].iloc[-1]
        assert abs(answer["prior_shift"]) < 0.5
