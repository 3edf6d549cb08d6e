"""Divide rows into folds, and combine the fold models' scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from priorscope._analysis.scoring import Scores
from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset, dealing_order, dealt_cases
from priorscope._errors import PriorscopeError, quoted


def held_out_cases(data: Dataset, count: int, seed: int) -> Floats:
    """How many of each training row's cases each fold holds out, as (folds, rows)."""
    cases = data.train.cases
    if not data.is_tallied:
        return np.where(assign_folds(data, count, seed) == np.arange(count)[:, None], cases, 0.0)
    total = int(cases.sum())
    if total < count:
        raise PriorscopeError(f"{count} folds need at least {count} cases, not {total}. Use fewer.")
    sizes = [(total + fold) // count for fold in range(count)]
    return dealt_cases(cases, sizes, np.random.default_rng([seed, count]))


def assign_folds(data: Dataset, count: int, seed: int) -> Ints:
    """Each training row's fold. Every fold gets its share of each class, or range of the target."""
    rows = data.train
    rng = np.random.default_rng([seed, count])
    _, cluster_of = np.unique(rows.clusters, return_inverse=True)
    clusters = int(cluster_of.max()) + 1
    if clusters < count:
        column = data.settings.fold_by
        what = f"values of {quoted(column)}" if column else "rows"
        raise PriorscopeError(
            f"{count} folds need at least {count} {what}, not {clusters}. Use fewer folds."
        )
    stratum_of = data.likelihood.strata(rows.outputs)
    if clusters == len(rows):
        return np.argsort(dealing_order(stratum_of, rng)) % count
    contents = np.zeros((clusters, stratum_of.max() + 1))
    np.add.at(contents, (cluster_of, stratum_of), 1)
    filled = np.zeros((count, contents.shape[1]))
    fold_of = np.zeros(clusters, dtype=np.int64)
    # The largest cluster goes first, to the fold that has least of what it brings.
    for cluster in np.lexsort((rng.random(clusters), -contents.sum(axis=1))):
        fold_of[cluster] = np.lexsort((filled.sum(axis=1), filled @ contents[cluster]))[0]
        filled[fold_of[cluster]] += contents[cluster]
    return fold_of[cluster_of]


def corrected_k_fold(
    held_out: Floats, full: Scores, parts: Sequence[tuple[Scores, Scores]]
) -> Scores:
    """Held-out scores, plus the full fit's training scores, minus the fold models' on all rows.

    This is Burman's correction for training on fewer rows, in which a fold model counts by its
    fold's share of the cases. Each part is such a model's scores on its training and test rows.
    """
    cases = held_out.sum(axis=0)
    values = full.values.copy()
    means = np.zeros_like(full.means)
    for held, (training, test) in zip(held_out, parts, strict=True):
        own = np.empty_like(values)
        own[..., held < cases] = training.values
        own[..., held > 0] = test.values
        values += (held / cases - held.sum() / cases.sum()) * own
        means[held > 0] += (held / cases)[held > 0, None] * test.means
    return replace(full, values=values, means=means)
