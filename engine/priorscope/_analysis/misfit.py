"""Judge a model's checks, and name each way in which it fails them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, chdtrc, kolmogorov, ndtr

from priorscope._analysis.checks import (
    BELOW_ZERO,
    HeldOut,
    Statistic,
    checked_rows,
    held_out,
    replicated,
    statistics,
)
from priorscope._analysis.wording import figure
from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset
from priorscope._models import Model

COVERAGE_LEVELS = (0.5, 0.8, 0.95)
_SIGNIFICANCE = 0.002  # of each test, so that together they rarely flag a true model
_BINS, _FEWEST_IN_BIN = 5, 5
_REPLICATES, _SHOWN_REPLICATES = 500, 20
_FEWEST_NEGATIVE, _LEAST_NEGATIVE_SHARE = 3, 0.005  # in a replicated data set
_LEAST_BRIER_EXCESS = 0.02
_WIDEST_PRIOR = 10  # times the data's range


class Flag(NamedTuple):
    name: str
    output: int
    sentence: str


class Coverage(NamedTuple):
    level: float
    share: float
    lower: float  # a 95% Jeffreys interval
    upper: float


def coverage(pit: Floats, level: float) -> Coverage:
    inside = int((np.abs(pit - 0.5) < level / 2).sum())
    lower, upper = betaincinv(inside + 0.5, len(pit) - inside + 0.5, [0.025, 0.975]).tolist()
    share = inside / len(pit)
    return Coverage(level, share, min(lower, share), max(upper, share))


@dataclass(frozen=True, eq=False)
class Checks:
    is_prior: bool
    held_out: HeldOut
    replicates: Floats  # (rows, outputs, a few)
    statistics: list[list[Statistic]]  # for each output
    flags: list[Flag]

    @classmethod
    def of(cls, model: Model, draws: Floats) -> "Checks":
        """`draws` is (chains, draws, width)."""
        data, held, flat = model.data, held_out(model, draws), draws.reshape(-1, draws.shape[-1])
        some = flat[:: -(-len(flat) // _REPLICATES)]
        replicates = replicated(model, some, checked_rows(model), np.random.default_rng(0))
        figures = [
            statistics(observed, replicates[:, output], model.likelihood.is_categorical)
            for output, observed in enumerate(held.rows.outputs.T)
        ]
        is_prior, flags = model.settings.data_weight == 0, []
        for output in data.distinct_outputs:
            found = [*_impossible_values(data, output, figures[output], len(held.rows))]
            if is_prior:
                found += _of_the_prior(model, output, held, replicates[:, output], figures[output])
            elif model.likelihood.is_categorical:
                found += _of_classes(data, output, held)
            else:
                found += _of_numbers(model, output, held, figures[output])
            flags += [Flag(name, output, sentence) for name, sentence in found]
        shown = replicates[..., :: -(-len(some) // _SHOWN_REPLICATES)].copy()
        return cls(is_prior, held, shown, figures, flags)

    def sentence(self, data: Dataset) -> str:
        held, rows = self.held_out, len(self.held_out.rows)
        rough = (
            f" Leave-one-out is rough for {held.unreliable} of {rows:,} rows."
            if held.unreliable
            else ""
        )
        if self.flags:
            return " ".join(dict.fromkeys(each.sentence for each in self.flags)) + rough
        if self.is_prior:
            return "The prior expects data like these."
        if data.likelihood.is_categorical:
            return f"No misfit was found: held-out rows occur about as often as predicted.{rough}"
        covered = f"{coverage(held.pit.ravel(), 0.95).share:.0%} of held-out rows"
        return f"No misfit was found, and the 95% intervals cover {covered}.{rough}"


Found = Iterator[tuple[str, str]]


def _impossible_values(data: Dataset, output: int, figures: list[Statistic], rows: int) -> Found:
    lowest = data.train.outputs[:, output].min()
    share = max(each.replicated.mean() * (each.name == BELOW_ZERO) for each in figures)
    if lowest >= 0 and share >= max(_LEAST_NEGATIVE_SHARE, _FEWEST_NEGATIVE / rows):
        remedy = "Try its logarithm." if lowest > 0 else "If it holds counts, fit it as counts."
        fault = f"{100 * share:.2g}% of its simulated outcomes are below zero"
        yield "below-zero", f"{data.output_label(output)} is never negative, but {fault}. {remedy}"


def _of_the_prior(
    model: Model, output: int, held: HeldOut, replicates: Floats, figures: list[Statistic]
) -> Found:
    data, is_log = model.data, model.settings.transform == "log"
    label, observed = data.output_label(output), held.rows.outputs[:, output]
    low, high = np.quantile(replicates, [0.025, 0.975])
    expects = f"The prior expects {label} from {figure(low)} to {figure(high)}"
    if data.likelihood.is_categorical:
        lopsided = np.mean(np.abs(figures[0].replicated - 0.5) > 0.49)
        if lopsided > 0.5:
            yield (
                "wide-prior",
                (
                    f"In {lopsided:.0%} of the prior's data sets, the class "
                    f"{data.output_names[output]} is all but absent or all but alone."
                ),
            )
    else:
        expected, seen = (
            np.ptp(np.log(each) if is_log else each) for each in ([low, high], observed)
        )
        if expected > _WIDEST_PRIOR * seen > 0:
            ratio = f"{figure(expected / seen)} times the data's range{' in logs' * is_log}"
            yield "wide-prior", f"{expects}, which is {ratio}. A narrower prior may suit."
    for each in figures:
        if each.p_value < _SIGNIFICANCE and each.name != BELOW_ZERO:
            yield (
                "prior-excludes-data",
                f"The prior hardly allows the {each.name} of {label}, {figure(each.observed)}.",
            )
            return


class _Along(NamedTuple):
    """Rows in bins along one variable."""

    name: str
    x: Floats
    bins: Ints

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.bins, values) / np.bincount(self.bins)

    def place(self, data: Dataset, chosen: np.intp) -> str:
        own = self.x[self.bins == chosen]
        ends = dict.fromkeys(data.coding.spell(self.name, each) for each in (own.min(), own.max()))
        return f"{self.name} is {' to '.join(ends)}"


def _binned(data: Dataset, output: int, held: HeldOut) -> list[_Along]:
    variables = dict(zip(data.input_names, held.rows.inputs.T, strict=True))
    # A level curve's held-out predictions vary only with the row left out, and so with its error.
    if held.means[:, output].std() > 0.3 * held.rows.outputs[:, output].std():
        variables["the prediction"] = held.means[:, output]
    found = []
    for name, x in variables.items():
        edges = np.quantile(x, np.arange(1, _BINS) / _BINS)
        _, bins, counts = np.unique(
            np.searchsorted(edges, x), return_inverse=True, return_counts=True
        )
        if len(counts) > 1 and np.median(counts) >= _FEWEST_IN_BIN:
            found.append(_Along(name, x, bins))
    return found


def _uneven(candidates: list[_Along], errors: Floats, variances: Floats) -> _Along | None:
    """That along which errors with no mean are the least even, if chance cannot explain it."""

    def p_value(along: _Along) -> float:
        sums, spreads = np.bincount(along.bins, errors), np.bincount(along.bins, variances)
        return float(chdtrc(len(sums), (sums**2 / spreads.clip(1e-12)).sum()))

    worst = min(candidates, key=p_value, default=None)
    return worst if worst and p_value(worst) * len(candidates) < _SIGNIFICANCE else None


def _missed_pattern(data: Dataset, output: int, along: _Along, errors: Floats) -> tuple[str, str]:
    worst = np.abs(means := along.means(errors)).argmax()
    fault = "too low" if means[worst] > 0 else "too high"
    return "missed-pattern", (
        f"The prediction of {data.output_label(output)} is {fault} "
        f"where {along.place(data, worst)}. Try more units, or a wider prior."
    )


def _of_classes(data: Dataset, output: int, held: HeldOut) -> Found:
    chances = held.means[:, output]
    errors = held.rows.outputs[:, output] - chances
    # One surprise is no pattern, however sure the model was.
    variances = np.maximum(chances * (1 - chances), errors**2 / 4)
    if along := _uneven(_binned(data, output, held), errors, variances):
        yield _missed_pattern(data, output, along, errors)
    # Spiegelhalter's test: the Brier score, less what these probabilities lead one to expect.
    excess, spread = errors @ (1 - 2 * chances), np.sqrt(variances @ (1 - 2 * chances) ** 2)
    if (
        abs(excess) > _LEAST_BRIER_EXCESS * len(errors)
        and 2 * ndtr(-abs(excess) / spread) < _SIGNIFICANCE
    ):
        kind = "sure" if excess > 0 else "cautious"
        yield "miscalibrated", f"{data.output_label(output)} is too {kind} on held-out rows."


def _of_numbers(model: Model, output: int, held: HeldOut, figures: list[Statistic]) -> Found:
    data, pit = model.data, held.pit[:, output]
    label, candidates, depth = (
        data.output_label(output),
        _binned(data, output, held),
        np.abs(pit - 0.5),
    )
    if along := _uneven(candidates, depth - depth.mean(), np.full(len(pit), depth.var())):
        means, can_vary = along.means(depth), model.likelihood.has_residuals
        remedy = " Try varying noise." if can_vary and model.settings.residual != "varying" else ""
        yield (
            "uneven-noise",
            (
                f"The noise in {label} is not as modelled: it is smaller where "
                f"{along.place(data, means.argmin())} than where "
                f"{along.place(data, means.argmax())}.{remedy}"
            ),
        )
    if along := _uneven(candidates, pit - pit.mean(), np.full(len(pit), pit.var())):
        yield _missed_pattern(data, output, along, pit - pit.mean())
    if min(map(_p_of_uniform, (pit, 2 * depth))) < _SIGNIFICANCE / 2:
        sharing = (
            " The targets share one σ, so try them apart."
            if len(data.target) > 1 and model.likelihood.has_residuals
            else ""
        )
        half, most = (coverage(pit, level).share for level in (0.5, 0.95))
        yield (
            "miscalibrated",
            (
                f"The errors of {label} do not have the predicted shape: its 50% intervals cover "
                f"{half:.0%} of held-out rows, and its 95% intervals {most:.0%}.{sharing}"
            ),
        )
    for each in figures:
        if each.p_value < _SIGNIFICANCE and each.name != BELOW_ZERO:
            yield (
                "unmatched-statistic",
                (
                    f"The {each.name} of {label} is {figure(each.observed)}, but about "
                    f"{figure(np.median(each.replicated))} in replicated data."
                ),
            )
            return


def _p_of_uniform(values: Floats) -> float:
    """Kolmogorov's test."""
    count = len(values)
    gap = np.abs(np.sort(values) - (np.arange(count) + 0.5) / count).max() + 0.5 / count
    return float(kolmogorov(gap * np.sqrt(count)))
