"""What the lessons on samplers and approximations say can be seen, checked against their runs."""

import numpy as np
import pytest

from priorscope._analysis import autocorrelations, grid
from priorscope._inference import replayed_iteration
from priorscope._plots import gap_of
from support.lessons import at_step, session_of_lessons, summary, traced
from support.session import settle

CLUSTERS = [[-1.7], [1.7]]
MIDDLE = [[0.0]]

session = pytest.fixture(session_of_lessons)


def ratios(fits, key):
    """Of the band's width to MCMC's: among the data, between any clusters, and beyond."""
    return [gap.width_ratio for gap in gap_of(fits[key], fits.values()).gap.regions.values()]


def error_at_the_data(session, fit):
    rows = session.state.data.train
    return np.sqrt(np.mean((summary(session, fit, rows.inputs).mean - rows.outputs) ** 2))


def test_hmc_against_metropolis(session):
    gamma, beta = at_step(session, "hmc-and-metropolis", 1)["flat"].snapshot.pooled()[:, [1, 3]].T
    assert (gamma * beta < 0).mean() > 0.99 and 0.4 < (gamma > 0).mean() < 0.6
    assert min(gamma.max(), -gamma.min(), beta.max(), -beta.min()) > 4.5

    hops = at_step(session, "hmc-and-metropolis", 2)["flat"].snapshot
    paths = at_step(session, "hmc-and-metropolis", 3)["flat"].snapshot
    assert (
        hops.acceptance < 0.5 < paths.acceptance
        and len(replayed_iteration(paths, 60).attempts[0].leaps) == 100
    )
    # Metropolis's draws lie several iterations apart, and still move less.
    short, long = (abs(np.diff(run.draws[..., [1, 3]], axis=1)).mean() for run in (hops, paths))
    assert hops.sampling.stride >= 2 * paths.sampling.stride and long > short

    fits = at_step(session, "hmc-and-metropolis", 4)
    slow, quick = (
        autocorrelations(traced(session, fits[key]), 41)[:, 10].mean()
        for key in ("gaussian", "pin-1")
    )
    assert fits["gaussian"].snapshot.model.layout.size == 13
    assert fits["gaussian"].snapshot.chains_disagree and slow > 0.5 and abs(quick) < 0.15


def test_uncertainty_between_clusters(session):
    def widths(fit):
        return summary(session, fit, CLUSTERS).width.max(), summary(
            session, fit, MIDDLE
        ).width.item()

    at_clusters, between = widths(at_step(session, "between-clusters", 1)["gaussian"])
    assert between > 5 * at_clusters
    fits = at_step(session, "between-clusters", 3)
    own_at_clusters, own_between = widths(fits["gaussian-mean-field"])
    assert own_between < min(between / 5, 1.2 * own_at_clusters)
    mean_field, full_rank, laplace = (
        ratios(fits, f"gaussian-{name}")[1]
        for name in ("mean-field", "full-rank", "laplace-approximation")
    )
    assert 2 * mean_field < full_rank < 0.8 and laplace > 1.2
    fits = at_step(session, "between-clusters", 4)
    among, between, _ = ratios(fits, "gaussian-dropout")
    assert among > 2 and between < 0.5
    session.state.change(dropout_rate=0.001)
    assert ratios(settle(session), "gaussian-dropout")[0] < among / 2


def test_overconfidence_far_from_the_data(session):
    def far_away(fit):
        context = session.state.context
        rows = grid(context.data, ("x1", "x2"), context.held, 24, context.margin)
        return summary(session, fit, rows[(abs(rows) > 4).any(axis=1)])

    def sure_share(fit):
        return (far_away(fit).mean.max(axis=1) > 0.99).mean()

    mode = at_step(session, "overconfidence", 1)["gaussian-map"]
    test = session.state.data.test
    assert (
        summary(session, mode, test.inputs).mean.argmax(axis=1) == test.outputs.argmax(axis=1)
    ).mean() > 0.9
    fits = at_step(session, "overconfidence", 3)
    exact, ensemble, single = (
        sure_share(fits[f"gaussian{key}"]) for key in ("", "-deep-ensemble", "-map")
    )
    assert 0.2 < exact < ensemble < single and single > max(0.8, exact + 0.3)
    assert far_away(fits["gaussian"]).width.mean() > 0.3
    process = far_away(at_step(session, "overconfidence", 4)["gp"])
    assert process.mean.max() < 0.9 and process.width.mean() > 0.9


def test_ensembles_against_the_posterior(session):
    key = "gaussian-deep-ensemble"
    fits = at_step(session, "ensembles", 1)
    layout = fits[key].snapshot.model.layout
    assert (np.ptp(fits[key].snapshot.pooled()[:, [1, layout.beta_start + 1]], axis=0) > 1).all()
    for step in 2, 3:
        fits = at_step(session, "ensembles", step)
        gaps = gap_of(fits[key], fits.values()).gap.regions.values()
        assert max(ratios(fits, key)) < 0.2 and max(gap.shift for gap in gaps) < 0.5
    narrow = summary(session, fits[key], MIDDLE).width
    assert (
        summary(session, at_step(session, "ensembles", 4)["flat-deep-ensemble"], MIDDLE).width
        > 5 * narrow
    )


def test_mean_field_in_a_wide_network(session):
    key = "gaussian-mean-field"
    fits = at_step(session, "wide-mean-field", 1)
    assert error_at_the_data(session, fits[key]) == pytest.approx(
        error_at_the_data(session, fits["gaussian"]), rel=0.1
    )
    narrow = summary(session, fits["gaussian"], CLUSTERS).width
    fits = at_step(session, "wide-mean-field", 2)
    np.testing.assert_allclose(
        summary(session, fits["gaussian"], CLUSTERS).width, narrow, rtol=0.25
    )
    assert ratios(fits, key)[0] > 2
    fits = at_step(session, "wide-mean-field", 3)
    spread = session.state.data.train.outputs.std()
    assert (
        error_at_the_data(session, fits[key])
        > 0.75 * spread
        > 4 * error_at_the_data(session, fits["pin-1"])
    )


def test_a_pause_ends_with_its_step(session):
    session.act("lesson hmc-and-metropolis 2")
    session.state.runs.paused = True
    assert at_step(session, "hmc-and-metropolis", 3)["flat"].snapshot.converged
