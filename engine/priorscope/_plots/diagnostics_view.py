"""The Diagnostics view: rank plots, autocorrelation and each chain's own mean curve."""

from collections.abc import Sequence

import numpy as np

from priorscope._analysis import (
    FEWEST_DRAWS,
    RHAT_LIMIT,
    Quantity,
    autocorrelations,
    chain_means,
    rank_histograms,
    worst_quantity,
)
from priorscope._arrays import Floats
from priorscope._colours import INK, chain_shades
from priorscope._inference import Snapshot
from priorscope._plots.chart import Chart, Mark, Plot, Shape, bars, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import plot_along
from priorscope._plots.fit import Fit
from priorscope._plots.traces import by_chain
from priorscope._plots.view import TRUST, View, in_columns

_RANK_BINS = 20
_RANK = "Rank among all draws, %"
_MOST_HISTOGRAMS = 8  # one above another
_LAGS = 41
_DRAWS_FOR_MEANS = 1600


def _diagnosed(run: Snapshot, context: PlotContext) -> tuple[str, Quantity]:
    """What the user chose to trace, or else what the chains disagree about most."""
    is_chosen = context.view.traced or context.view.trace_at is not None
    if is_chosen or not run.check or run.check.rhat <= RHAT_LIMIT:
        return context.traced_caption, context.traced
    return run.check.worst.replace("the log-likelihood", "Log-likelihood"), worst_quantity(
        run.model, run.check
    )


def _rank_lines(fit: Fit, title: str, densities: Floats) -> Plot:
    """For many chains: how far each one's share of the draws up to a rank is from an even share."""
    ranks = np.linspace(0, 100, _RANK_BINS + 1)
    surplus = np.pad(100 * (densities - 1).cumsum(axis=1) / _RANK_BINS, [(0, 0), (1, 0)])
    even = Mark(Shape.DASHED, "Chains that agree", INK, x=[0, 100], y=[0, 0])
    marks = [*by_chain(fit, ranks, surplus, Shape.FAINT), even]
    return Plot(title, _RANK, "Surplus of lower ranks, %", marks, (0, 100), (-100, 100))


def _rank_plot(fit: Fit, title: str, values: Floats) -> Plot:
    densities = rank_histograms(values, _RANK_BINS)
    if len(values) > _MOST_HISTOGRAMS:
        return _rank_lines(fit, title, densities)
    chains = len(values)
    heights = 0.92 * densities / max(densities.max(), 1.6)
    edges = np.linspace(0, 100, _RANK_BINS + 1)
    marks = [
        bars(f"{fit.title}: chain {chain}", shade, edges, heights[chain - 1], chain, keyed=False)
        for chain, shade in enumerate(chain_shades(fit.colour, chains), start=1)
    ]
    ticks = {chain + 0.25: str(chain) for chain in range(1, chains + 1)}
    return Plot(title, _RANK, "Chain", marks, (0, 100), (0.9, chains + 1), y_ticks=ticks)


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    run = fit.snapshot
    output = context.output
    if run is None or run.draws.shape[1] < FEWEST_DRAWS:
        return [Plot()] * 3
    draws = run.thinned(min(_DRAWS_FOR_MEANS, run.model.most_draws))
    shape = Shape.FAINT if len(draws) > _MOST_HISTOGRAMS else Shape.LINE
    means = chain_means(run.model, draws, context.axis.rows)[..., output]
    low, high = context.data.output_range(output)
    y_range = padded_limits(min(low, means.min()), max(high, means.max()), 0.05)
    lines = by_chain(fit, context.axis.x, means, shape)
    label = context.output_labels[output]
    curves = plot_along(context, "Each chain's own mean", label, lines, y_range=y_range)
    title, quantity = _diagnosed(run, context)
    values = quantity.values(run.model, run.thinned())
    if values is None:
        return [Plot(note="This model has no such parameter."), Plot(), curves]
    correlations = autocorrelations(values, _LAGS)
    lines = by_chain(fit, np.arange(correlations.shape[1]), correlations, shape)
    lags = Plot("", "Lag, in kept draws", "Autocorrelation", lines, (0, _LAGS - 1), (-0.3, 1.05))
    return [_rank_plot(fit, title, values), lags, curves]


def diagnostics_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    note = context.axis.note
    options = {"caption": "The lowest plot has each chain's own mean.", "height": 0.7, "note": note}
    sampled = [fit for fit in fits if not DIAGNOSTICS.leaves_out(fit)]
    return in_columns("diagnostics", "Diagnostics", _column, sampled, context, **options)


DIAGNOSTICS = View(
    "Diagnostics",
    TRUST,
    (diagnostics_chart,),
    {
        "A chain": "is one independent run of the sampler. If chains from different starts agree, "
        "the sampler has probably explored the posterior.",
        "Ranks.": "All the draws of one quantity are sorted together. Chains that agree hold every "
        f"rank equally often, so each row is level. With over {_MOST_HISTOGRAMS} chains each is a "
        "line, which should stay near zero. Unless you choose the quantity, it is the one on "
        "which the chains agree least.",
        "Autocorrelation": "is how much a draw resembles earlier ones. The sooner it falls to "
        "zero, the more each draw is worth.",
        "Each chain's own mean": "should lie on the others. Where they part, do not trust the "
        "pooled curve yet.",
        "Single weights": "can differ between chains that agree, since units can swap places.",
    },
    about="Has the sampler explored the posterior? Its independent chains should look alike.",
    settings=("x_input", "output", "traced", "trace_at"),
    suits=lambda fit: bool(fit.snapshot and len(fit.snapshot.draws) > 1),
    needs_chains=True,
)
