"""Classes: the multinomial likelihood of q of them, given q logits, or q − 1 and a zero."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import special

from priorscope._arrays import Flags, Floats, Ints
from priorscope._compiled import (
    LANES,
    entry_point,
    exp,
    exp_as_fraction,
    fill,
    if_less,
    implements,
    kernel,
    larger,
    load,
    log,
    magnitude,
    sqrt,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._data import MOST_CLASSES, Dataset, Rows, Score, as_declared, in_order, is_text
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._functions.network import Layout, Network, Region, forward
from priorscope._likelihoods.base import Likelihood
from priorscope._likelihoods.interface import (
    information_root,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    root_backward,
    typical_curvature,
)
from priorscope._likelihoods.link import Link, LinkKind
from priorscope._settings import ModelSettings
from priorscope._tables import looks_numeric

_MOST_EXACT_VALUES = 50
_BINS = 20
_TICK_HEIGHT = 1.03
_MOST_FACTORS = 128  # each is at least 1 / MOST_CLASSES, so their product cannot underflow


class Classification(Likelihood):
    """Its outputs are an indicator for each class, and its means their probabilities."""

    title = "Classes"
    latent_label = "Logit"
    data_label = "Observed proportion"
    utilities = ("log-density", "error-rate", "brier")
    edit_hints: ClassVar = {
        "add": "Click on a class's plot to add one case of that class.",
        "remove": "Ticks mark each class's cases. Click below one to leave it out.",
    }
    limits = (0.0, 1.0)
    is_categorical = True
    number_meaning = "the class's place in output"

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.scale = data.output_scale
        self.inputs, self.observed = data.train.merged()
        self.cases = self.observed.sum(axis=1)

    @classmethod
    def read(cls, table: pd.DataFrame, target: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
        if len(target) > 1:
            raise PriorscopeError("Classification takes one target column. Choose one.")
        column = table[target[0]]
        classes = in_order(list(column.unique())) if is_text(column) else sorted(column.unique())
        names = tuple(value if isinstance(value, str) else f"{value:.15g}" for value in classes)
        if len(names) > MOST_CLASSES:
            words = [name for name in names if not looks_numeric(name)]
            remedy = "Merge rare classes, or choose another target."
            if 0 < len(words) < len(names) / 2:
                remedy = (
                    f"If it is meant to hold numbers, correct {listing(words)}, or list them as "
                    "missing-value codes (--missing)."
                )
            raise PriorscopeError(
                f"The target {quoted(column.name)} has {len(names):,} classes, and the limit is "
                f"{MOST_CLASSES}. {remedy}"
            )
        return names, np.eye(len(names))[pd.Index(classes).get_indexer(pd.Index(column))]

    @classmethod
    def as_ordered(
        cls, names: tuple[str, ...], outputs: Floats, order: Sequence[str]
    ) -> tuple[tuple[str, ...], Floats]:
        ordered = as_declared(names, order)
        return ordered, outputs.take([names.index(name) for name in ordered], axis=1)

    @classmethod
    def as_numbers(cls, outputs: Floats) -> NDArray[Any]:
        return np.asarray(outputs.argmax(axis=1, keepdims=True))

    @classmethod
    def curve_meaning(cls, data: Dataset, settings: ModelSettings) -> str:
        return f"The curves estimate the probability of each class of {data.target[0]}."

    @classmethod
    def distances(cls, column: Floats, height: float, ends: tuple[float, float]) -> Floats:
        """Only the plot's own class can be clicked on, at any height."""
        return np.where(column > 0, 0, np.inf)

    @classmethod
    def as_columns(cls, data: Dataset, outputs: Floats) -> NDArray[Any]:
        return np.array(data.output_names, object)[outputs.argmax(axis=1), None]

    @classmethod
    def clicked(cls, output: int, height: float) -> float:
        return output

    @classmethod
    def added(cls, data: Dataset, outcomes: Floats) -> Floats:
        count = len(data.output_names)
        if not np.isin(outcomes, range(count)).all():
            raise PriorscopeError(f"An added point's class must be from 0 to {count - 1}.")
        return np.eye(count)[outcomes[:, 0].astype(int)]

    @classmethod
    def strata(cls, outputs: Floats) -> Ints:
        return np.asarray(outputs.argmax(axis=1))

    @classmethod
    def label(cls, data: Dataset, output: int) -> str:
        name = data.output_names[output]
        is_cryptic = len(name) < 4 or name[0].isdigit()
        return f"P({data.target[0]} = {name})" if is_cryptic else f"P({name})"

    @classmethod
    def distinct_outputs(cls, count: int) -> range:
        return range(1, 2) if count == 2 else range(count)

    @classmethod
    def output_range(cls, column: Floats) -> tuple[float, float]:
        return 0.0, 1.0

    @classmethod
    def heights(cls, column: Floats) -> Floats:
        return np.where(column > 0, _TICK_HEIGHT, np.nan)

    @classmethod
    def summarised(cls, x: Floats, rows: Rows) -> tuple[Floats, Floats, Floats]:
        """The classes' proportions at each value of x, or in equal bins if it has many."""
        keys: Floats | Ints = x
        if len(np.unique(x)) > _MOST_EXACT_VALUES:
            keys = np.digitize(x, np.linspace(x.min(), x.max(), _BINS + 1)[1:-1])
        place = np.unique(keys, return_inverse=True)[1]
        cases = np.bincount(place, rows.cases).astype(float)
        sums = [np.bincount(place, column * rows.cases) for column in (x, *rows.outputs.T)]
        means = np.column_stack(sums) / cases[:, None]
        return means[:, 0], means[:, 1:], cases

    @classmethod
    def score(cls, rows: Rows, predict: Callable[[Floats], Floats]) -> Score:
        inputs, counts = rows.merged()
        chosen = np.eye(counts.shape[1])[predict(inputs).argmax(axis=1)]
        confusion = counts.T @ chosen
        cases = confusion.sum()
        wrong = cases - confusion.trace()
        rate = f"{wrong / cases:.1%}"
        sentence = f"{rate} wrong ({wrong:,.0f} of {cases:,.0f})"
        return Score(
            "Error rate", float(wrong / cases), rate, sentence, confusion.round().astype(np.int64)
        )

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> "Softmax":
        return new_softmax(self.observed)

    def expected(self, outputs: Floats) -> Floats:
        fixed = len(self.data.output_names) - outputs.shape[1]
        return np.asarray(special.softmax(np.pad(outputs, [(0, 0), (0, fixed), (0, 0)]), axis=1))

    def means(self, network: Network, weights: Floats, rows: int) -> Floats:
        """Compiled, since every frame waits for it."""
        result = np.empty((rows, len(self.data.output_names), len(weights)))
        _fill_probabilities(network, new_softmax(np.zeros(result.shape[:2])), weights, result)
        return result

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        observed = means[np.arange(len(rows)), rows.outputs.argmax(axis=1)]
        return np.log(observed.clip(np.finfo(float).tiny))

    def replicate(self, state: Floats, rows: Rows, means: Floats, rng: Generator) -> Floats:
        chances = rng.random((len(means), 1, means.shape[2]))
        chosen = (means.cumsum(axis=1)[:, :-1] < chances).sum(axis=1, keepdims=True)
        return np.asarray(chosen == np.arange(means.shape[1])[:, None], dtype=float)

    def network_outputs(self, is_identified: bool) -> int:
        count = len(self.data.output_names)
        return count - 1 if is_identified or count == 2 else count

    def region(self, bound: float, layout: Layout) -> Region:
        """It bounds the differences between classes too, so that none is favoured."""
        return Region(bound, layout.beta_start, layout.size, layout.outputs)

    def contrast(self, output: int) -> Floats:
        """The class's logit, less the mean of the others'."""
        count = len(self.data.output_names)
        return np.asarray((count * np.eye(count)[output] - 1) / (count - 1))

    def link(self, output: int) -> Link:
        """Of two classes, a function gives the log odds of the first."""
        if len(self.data.output_names) > 2:
            return Link(LinkKind.LOGIT, output, source=None)
        return Link(LinkKind.LOGIT, output, source=0, gain=-1.0 if output else 1.0)

    def linear_predictors(self) -> dict[int, tuple[str, Floats]]:
        """The log odds of each later class against the first, as in logistic regression."""
        baseline, *others = self.data.output_names
        classes = np.eye(len(others) + 1)
        return {
            output: (f"log odds of {name} against {baseline}", classes[output] - classes[0])
            for output, name in enumerate(others, start=1)
        }


class Softmax(NamedTuple):
    counts: Floats  # (q, rows): cases of each class at each distinct input
    totals: Floats  # (1, rows): zero in the padding
    probabilities: Floats  # (q, rows)
    likeliest: Floats  # (1, rows): the highest probability
    is_repeated: Flags  # for each set of lanes: whether any input has other than one case


def new_softmax(counts: Floats) -> Softmax:
    """Allocate the workspace for counts of shape (rows, q)."""
    rows, classes = counts.shape
    totals = to_lanes(counts.sum(axis=1, keepdims=True))
    is_repeated = ~np.isin(totals, (0, 1)).reshape(-1, LANES).all(axis=1)
    spaces = workspace(classes, rows), workspace(1, rows)
    return Softmax(to_lanes(counts), totals, *spaces, is_repeated)


@kernel
def _two_classes(softmax: Softmax, logits: Floats) -> float:
    """`_many_classes` for one logit, which needs only one exponential."""
    result = fill(0.0)
    for i in range(0, logits.shape[1], LANES):
        logit = load(logits, 0, i)
        numerator, denominator = exp_as_fraction(magnitude(logit), -1.0)
        reciprocal = 1.0 / (numerator + denominator)
        lower = numerator * reciprocal
        upper = denominator * reciprocal
        store(softmax.probabilities, 0, i, if_less(logit, 0.0, lower, upper))
        store(softmax.probabilities, 1, i, if_less(logit, 0.0, upper, lower))
        store(softmax.likeliest, 0, i, upper)
        wrong = if_less(logit, 0.0, load(softmax.counts, 0, i), load(softmax.counts, 1, i))
        result -= wrong * magnitude(logit)
    return total(result)


@kernel
def _many_classes(softmax: Softmax, logits: Floats) -> float:
    """Fill in the probabilities, and return Σ y log(p / the highest p)."""
    counts = softmax.counts
    probabilities = softmax.probabilities
    likeliest = softmax.likeliest
    classes, rows = counts.shape
    free = len(logits)
    result = fill(0.0)
    for i in range(0, rows, LANES):
        top = fill(0.0 if free < classes else -math.inf)
        for g in range(free):
            top = larger(top, load(logits, g, i))
        for g in range(classes):
            shifted = (load(logits, g, i) if g < free else fill(0.0)) - top
            store(probabilities, g, i, shifted)
            result += load(counts, g, i) * shifted
    for g in range(classes):  # in short loops, the processor works on several rows at once
        for i in range(0, rows, LANES):
            store(probabilities, g, i, exp(load(probabilities, g, i)))
    for i in range(0, rows, LANES):
        normaliser = fill(0.0)
        for g in range(classes):
            normaliser += load(probabilities, g, i)
        reciprocal = 1.0 / normaliser
        store(likeliest, 0, i, reciprocal)
        for g in range(classes):
            store(probabilities, g, i, load(probabilities, g, i) * reciprocal)
    return total(result)


@implements(output_log_likelihood, Softmax)
def _log_likelihood(softmax: Softmax, logits: Floats) -> float:
    """Σ_i Σ_g y_ig log p_ig. Single cases share a logarithm. Leaves p in the workspace."""
    free, rows = logits.shape
    shortfall = _two_classes(softmax, logits) if free == 1 else _many_classes(softmax, logits)
    result = fill(0.0)
    for start in range(0, rows, _MOST_FACTORS * LANES):
        product = fill(1.0)
        for i in range(start, min(start + _MOST_FACTORS * LANES, rows), LANES):
            cases = load(softmax.totals, 0, i)
            likeliest = load(softmax.likeliest, 0, i)
            if softmax.is_repeated[i // LANES]:
                result += cases * log(likeliest)
            else:
                product *= if_less(cases, 0.5, 1.0, likeliest)
        result += log(product)
    return shortfall + total(result)


@implements(output_score, Softmax)
def _score(softmax: Softmax, logits: Floats, weight: float, logit_gradient: Floats) -> None:
    """∂ log-likelihood / ∂w_ig = y_ig − n_i p_ig."""
    counts, totals, probabilities = softmax[:3]
    for g in range(len(logit_gradient)):
        for i in range(0, counts.shape[1], LANES):
            expected = load(totals, 0, i) * load(probabilities, g, i)
            store(logit_gradient, g, i, weight * (load(counts, g, i) - expected))


@implements(learn_quadratic, Softmax)
def _learn(
    softmax: Softmax, logits: Floats, weight: float, curvature: Floats, pull: Floats, rate: float
) -> None:
    """Move running means towards W_i = n_i (diag p_i − p_i p_iᵀ) and b_i = score_i + W_i w_i."""
    counts, totals, probabilities = softmax[:3]
    free = len(logits)
    for i in range(0, counts.shape[1], LANES):
        for g in range(free):
            expected = weight * load(totals, 0, i) * load(probabilities, g, i)
            slope = weight * load(counts, g, i) - expected
            for h in range(free):
                entry = expected * ((1.0 if g == h else 0.0) - load(probabilities, h, i))
                slope += entry * load(logits, h, i)
                mean = load(curvature, g * free + h, i)
                store(curvature, g * free + h, i, mean + rate * (entry - mean))
            store(pull, g, i, load(pull, g, i) + rate * (slope - load(pull, g, i)))


@implements(typical_curvature, Softmax)
def _typical_curvature(softmax: Softmax, row: int) -> float:
    return 0.25 * softmax.totals[0, row]


@implements(information_root, Softmax)
def _root(softmax: Softmax, root: Floats) -> None:
    """The upper triangular C_i with C_iᵀ C_i = n_i (diag p_i − p_i p_iᵀ), as (m · m, rows).

    With tail sums t_g = Σ_{h>g} p_h, C_gg = √(n p_g t_g / t_{g−1}) and C_gh = −C_gg p_h / t_g.
    Nothing is subtracted, so it stays accurate when one class takes nearly all the probability.
    """
    totals = softmax.totals
    probabilities = softmax.probabilities
    free = len(probabilities) - 1
    for i in range(0, totals.shape[1], LANES):
        tail = load(probabilities, free, i)
        for g in range(free - 1, -1, -1):
            p = load(probabilities, g, i)
            diagonal = sqrt(load(totals, 0, i) * p * (tail / (tail + p)))
            store(root, g * free + g, i, diagonal)
            for h in range(g + 1, free):
                store(root, g * free + h, i, 0.0 - diagonal * (load(probabilities, h, i) / tail))
            tail += p


@implements(root_backward, Softmax)
def _root_backward(softmax: Softmax, elasticity: Floats, logit_gradient: Floats) -> None:
    """Uses ∂ log p_h / ∂w_c = δ_hc − p_c and ∂ log t_g / ∂w_c = [c > g] p_c / t_g − p_c."""
    probabilities = softmax.probabilities
    free = len(probabilities) - 1
    for i in range(0, probabilities.shape[1], LANES):
        tail = load(probabilities, free, i)
        for g in range(free - 1, -1, -1):
            beyond = fill(0.0)
            for h in range(g + 1, free):
                beyond += load(elasticity, g * free + h, i)
            half_row = 0.5 * (beyond + load(elasticity, g * free + g, i))
            wider_tail = tail + load(probabilities, g, i)
            for c in range(free):
                p = load(probabilities, c, i)
                change = 0.0 - half_row * p
                if c == g:
                    change += half_row * (tail / wider_tail)
                elif c > g:
                    change += (half_row - beyond) * (p / tail) - half_row * (p / wider_tail)
                    change += load(elasticity, g * free + c, i)
                store(logit_gradient, c, i, load(logit_gradient, c, i) + change)
            tail = wider_tail


@entry_point
def _fill_probabilities(network: Network, softmax: Softmax, draws: Floats, result: Floats) -> None:
    """Fill result, of shape (rows, classes, draws)."""
    rows, classes, _ = result.shape
    for draw in range(len(draws)):
        forward(network, draws[draw])
        output_log_likelihood(softmax, network.outputs)
        for row in range(rows):
            for g in range(classes):
                result[row, g, draw] = softmax.probabilities[g, row]
