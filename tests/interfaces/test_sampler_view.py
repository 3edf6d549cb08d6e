"""The plane of two weights: its contours, and the step that it draws."""

import numpy as np
import pytest
from matplotlib.path import Path

import priorscope
from priorscope._inference import replayed_iteration
from priorscope._plots import VIEWS
from priorscope._posterior import Plane
from priorscope_dashboard._session.settings import PageSettings
from support.session import exported, opened, settle

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

TWO = {"prior": "flat", "hidden": 1, "activation": "tanh", "biases": False, "bound": 5}


def view_of(result, **options):
    fit, context = result._context(["sampler"], options)
    words, chart = VIEWS["sampler"].make([fit], context)
    return " ".join(words.frame["Finding"]), chart.plots[0]


def steps_of(count, skip=0, source="two-clusters", **options):
    run = priorscope.start(source, paused=True, **options)
    try:
        run.step(skip + 1)
        for _ in range(count):
            snapshot = run.wait()._snapshot
            yield snapshot, replayed_iteration(snapshot, 60)
            run.step()
    finally:
        run.cancel()


@pytest.mark.parametrize("prior", ["flat", "gaussian"])
def test_the_density_of_two_weights_has_sigma_integrated_out(prior):
    run = priorscope.fit(
        "two-clusters", **TWO | {"prior": prior, "bound": 20}, max_iterations=1
    )._snapshot
    x = run.model.inputs[:, 0]
    y = run.model.likelihood.observed[:, 0]

    def log_density(gamma, beta):
        squares = ((y - beta * np.tanh(gamma * x)) ** 2).sum()
        if prior == "flat":
            return -30 * np.log(squares)
        return -30.25 * np.log(squares + 0.5 * 0.05**2) - (gamma**2 + beta**2) / 8

    plane = Plane(run.model, run.draws[0, -1], (1, 3))
    across, up = np.array([-3.0, 0.2, 1.0]), np.array([-1.5, 0.4])
    expected = [[log_density(gamma, beta) for gamma in across] for beta in up]
    assert plane.is_whole and np.ptp(plane.log_densities(across, up) - expected) < 1e-3


def test_exact_contours_hold_their_share_of_the_draws_and_both_mirrored_modes():
    result = priorscope.fit("two-clusters", **TWO | {"prior": "gaussian", "bound": 20}, ess=2000)
    words, plot = view_of(result)
    assert plot.subtitle == "the whole posterior" and "slice" not in words
    draws = result._snapshot.pooled()
    assert not draws[:, [0, 2]].any()
    assert (draws[:, 1] > 0).mean() == pytest.approx(0.5, abs=4.5 * 0.5 / 2000**0.5)
    for share in 0.5, 0.9:
        (mark,) = (mark for mark in plot.marks if mark.label == f"{share:.0%} of the posterior")
        points = np.column_stack(mark.outline())
        loops = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
        inside = [
            Path(loop[~np.isnan(loop[:, 0])]).contains_points(draws[:, [1, 3]]) for loop in loops
        ]
        # The weights mix more slowly than the predictions, on which the ESS is taken.
        error = (share * (1 - share) / 500) ** 0.5
        assert len(loops) == 2 and np.any(inside, axis=0).mean() == pytest.approx(
            share, abs=4.5 * error
        )


def test_a_larger_networks_contours_are_called_a_slice():
    result = priorscope.fit("two-clusters", prior="ard", hidden=2, max_iterations=16, warmup=50)
    words, plot = view_of(result, x_weight="β: unit 2 → y", y_weight="γ: bias → unit 1")
    assert "The contours are a slice" in words and plot.subtitle == "contours of a slice"
    assert (plot.x_label, plot.y_label) == ("β: unit 2 → y", "γ: bias → unit 1")
    with pytest.raises(priorscope.PriorscopeError, match="no weight 'β: unit 9 → y'"):
        result.plot("sampler", x_weight="β: unit 9 → y")


@pytest.mark.parametrize("sampler", ["metropolis", "hmc"])
def test_a_step_leads_from_one_draw_to_the_next_or_is_rejected(sampler):
    verdicts = set()
    reflections = 0
    for run, step in steps_of(60, 200, **TWO | {"bound": 1}, sampler=sampler, warmup=220):
        before, after = np.concatenate([run.warmup.draws, run.sampling.draws], axis=1)[0, -2:]
        (attempt,) = step.attempts
        assert step.number == run.iteration and attempt.is_accepted == bool(after[-2])
        np.testing.assert_array_equal(attempt.path[0], before[:4])
        np.testing.assert_array_equal(attempt.path[-1 if attempt.is_accepted else 0], after[:4])
        assert len(attempt.leaps) == (40 if sampler == "hmc" else 0)
        if sampler == "hmc":
            assert abs(attempt.path).max() < 1
            # Each is found to within 1/255 of a leap, which is no longer than the box is wide.
            assert (abs(attempt.reflections).max(axis=1) > 1 - 2 / 255).all()
        verdicts.add(attempt.is_accepted)
        reflections += len(attempt.reflections)
    assert verdicts == {True, False} and bool(reflections) == (sampler == "hmc")


@pytest.mark.parametrize(
    "options",
    [
        {"source": "iris", "prior": "jeffreys", "inputs": ["sepal_length"]},
        {"prior": "moderate-ard", "residual": "varying"},
        {"prior": "gaussian", "beliefs": ["below 2"]},
    ],
    ids=["bounded", "varying", "believing"],
)
def test_the_tuned_samplers_accepted_moves_join_up(options):
    for _, step in steps_of(5, 40, **options):
        place = step.start
        for attempt in step.attempts:
            np.testing.assert_allclose(attempt.path[0], place, atol=1e-6)
            place = attempt.path[-1] if attempt.is_accepted else place
        np.testing.assert_allclose(place, step.end, atol=1e-6)
        assert len(step.attempts) > 5 and len(step.attempts[0].leaps)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"hidden": 2}, "just two weights"),
        ({"prior": "jeffreys"}, "needs the biases"),
        ({"sampler": "microcanonical", "prior": "gaussian"}, "This sampler"),
    ],
)
def test_a_network_without_biases_is_refused_where_it_is_not_two_weights(options, words):
    with pytest.raises(priorscope.PriorscopeError, match=words):
        priorscope.fit("two-clusters", **TWO | options)


@pytest.mark.parametrize(
    "inference", ["maximum-likelihood", "laplace-approximation", "mean-field", "dropout"]
)
def test_every_method_leaves_the_biases_at_zero(inference):
    prior = {} if inference == "maximum-likelihood" else {"prior": "gaussian"}
    draws = priorscope.fit(
        "two-clusters", hidden=1, biases=False, inference=inference, **prior
    )._snapshot.pooled()
    assert not draws[:, [0, 2]].any() and draws[:, [1, 3]].any(axis=0).all()


def test_the_page_offers_two_weights_and_steps_through_them():
    session = opened(PageSettings().changed(tab="sampler", methods=("mcmc", "mean-field")))
    session.act("two-weights")
    assert set(settle(session)) == {"maximum-likelihood", "flat", "flat-mean-field"}
    numbers = exported(session, "csv")["sampler.csv"].decode()
    assert all(words in numbers for words in ("90% of its Gaussian", "The bound", "Approximate"))
    ended = [fit.snapshot.iteration for fit in session.state.fits()]
    for iteration in 501, 502:
        session.act("step-through")
        words = exported(session, "csv")["sampler-in-words.csv"].decode()
        assert f"Iteration {iteration} of chain 1." in words
    assert [fit.snapshot.iteration for fit in settle(session).values()] == ended
    assert not session.state.runs.paused
    session.act("two-weights")
    assert session.state.settings.model.biases
    session.close()


def test_the_steps_of_a_thinned_run_are_those_of_one_that_kept_every_draw():
    options = TWO | {"sampler": "metropolis"}
    thinned = priorscope.fit("two-clusters", **options, ess=10**5, max_iterations=64)._snapshot
    long = priorscope.fit("two-clusters", **options, max_iterations=4096)._snapshot
    assert thinned.sampling.stride == 1 < long.sampling.stride
    kept = thinned.sampling.draws[0, :, :4]
    for step in 1, 2, 3, 40, 41, 7:
        found = replayed_iteration(long, 60, step)
        np.testing.assert_array_equal(found.end, kept[step - 1])
        np.testing.assert_array_equal(found.recent[1:], kept[: step - 1][1 - len(found.recent) :])
    assert replayed_iteration(thinned, 60, 10**6).number == thinned.iteration
