import numpy as np
import pytest

from priorscope import PriorscopeError
from priorscope._analysis.folds import assign_folds, corrected_k_fold
from priorscope._analysis.scoring import Scores
from priorscope._api.studies import _from_data, _validation
from priorscope._data.prepare import load_dataset
from priorscope._inference.building import build_model
from priorscope._settings.data import DataSettings


def test_folds_are_stratified():
    data = load_dataset(DataSettings("iris"))
    folds = assign_folds(data, 10, seed=1)
    assert (np.eye(10)[folds].T @ data.train.outputs == 5).all()
    assert not np.array_equal(folds, assign_folds(data, 10, seed=2))


def test_grouped_folds_keep_a_group_together():
    data = load_dataset(DataSettings("iris", fold_by="sepal_width"))
    folds = assign_folds(data, 4, seed=1)
    assert "sepal_width" not in data.input_names
    widths = len(set(data.train.clusters))
    assert len(set(zip(data.train.clusters, folds, strict=True))) == widths
    assert np.bincount(folds).min() >= 30
    with pytest.raises(PriorscopeError, match=f"at least 30 values of 'sepal_width', not {widths}"):
        assign_folds(data, 30, seed=1)


def test_models_share_folds_and_held_out_rows_never_set_the_scale():
    options = {"priors": ["flat", "ard"], "cv": "kfold", "folds": 3}
    jobs = _validation(_from_data("motorcycle", options).candidates, options).jobs
    whole, flat, ard = jobs[0].data.train, jobs[2:5], jobs[5:]
    assert sorted(np.concatenate([job.data.test.numbers for job in flat])) == list(range(1, 134))
    for first, second in zip(flat, ard, strict=True):
        np.testing.assert_array_equal(first.data.test.numbers, second.data.test.numbers)
        kept = whole[~np.isin(whole.numbers, first.data.test.numbers)]
        model = build_model(first.data, first.model)
        for fitted, raw in (model.inputs, kept.inputs), (model.likelihood.observed, kept.outputs):
            np.testing.assert_allclose(
                np.sort(fitted, axis=0), np.sort((raw - raw.mean()) / raw.std(), axis=0)
            )


def test_burmans_correction():
    def scores(values):
        shapes, is_refitted = np.full(len(values), np.nan), np.zeros(len(values), dtype=bool)
        return Scores(values[None, None], values[:, None], shapes, is_refitted)

    rng, folds = np.random.default_rng(0), np.array([0, 1, 2, 0, 1, 2, 0])
    full, by_fold = rng.normal(size=7), rng.normal(size=(3, 7))  # each model on every row
    parts = [(scores(row[folds != k]), scores(row[folds == k])) for k, row in enumerate(by_fold)]
    corrected = corrected_k_fold(1.0 * (folds == np.unique(folds)[:, None]), scores(full), parts)
    held_out = by_fold[folds, np.arange(7)]
    on_all_rows = np.average(by_fold.mean(axis=1), weights=[3, 2, 2])  # the folds' sizes
    assert corrected.values.mean() == pytest.approx(held_out.mean() + full.mean() - on_all_rows)
    np.testing.assert_array_equal(corrected.means[:, 0], held_out)
