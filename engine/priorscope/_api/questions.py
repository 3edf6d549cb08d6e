"""What a result can be asked: effects, checks, sensitivity and evidence."""

import weakref
from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope._analysis import (
    POWERS,
    Answer,
    Band,
    Effect,
    InScenarios,
    effects_in,
    followed_in,
    hedged,
    sensitivity_sentence,
)
from priorscope._api.checks import Checks
from priorscope._api.frames import along, by_name, by_output, warn
from priorscope._api.progress import wait_for
from priorscope._beliefs import Value
from priorscope._data import Dataset, Scenario, read_scenarios, scenarios_in
from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._inference import Evidence, Snapshot, prediction_notes
from priorscope._plots import (
    Fit,
    Gapped,
    account_frame,
    accounts_of,
    coefficients_of,
    effect_sample,
    effects_by_level_of,
    effects_of,
    gap_between,
    remembered,
    sensitivities_of,
)
from priorscope._posterior import Model
from priorscope._runs import start_run
from priorscope._settings import (
    LEVEL,
    EvidenceSettings,
    ModelSettings,
    PlotSettings,
    SamplerSettings,
)
from priorscope._studies import Batch, doubts_about, evidence_from, evidence_jobs
from priorscope._tables import as_frame

type Scenarios = "str | Mapping[str, Any] | pd.Series[Any] | pd.DataFrame"
_MOST_CONTRASTS = 1000
_MOST_NOTES = 5

type _Runs = dict[tuple[ModelSettings, SamplerSettings], Snapshot]
# The runs that a result has needed beside its own.
_companions: "weakref.WeakKeyDictionary[Model, _Runs]" = weakref.WeakKeyDictionary()


def _read(data: Dataset, scenarios: Scenarios) -> list[Scenario]:
    if isinstance(scenarios, str):
        if len(found := scenarios_in(data, scenarios)) > 1:
            raise PriorscopeError('Give each scenario by itself, without "vs".')
        return found
    given: Any = scenarios.to_dict() if isinstance(scenarios, pd.Series) else scenarios
    if isinstance(given, Mapping):
        rows = max((len(values) for values in given.values() if np.ndim(values)), default=1)
        given = {
            name: values if np.ndim(values) else [values] * rows for name, values in given.items()
        }
    return read_scenarios(
        data, pd.DataFrame() if isinstance(given, dict) and not given else as_frame(given)
    )


class Questions:
    """The part of `Result` that answers them."""

    _snapshot: Snapshot

    @property
    def _drawn(self) -> Snapshot:
        if not self._snapshot.has_draws:
            raise PriorscopeError("The run has no draws yet. Wait for it first.")
        return self._snapshot

    @property
    def _dataset(self) -> Dataset:
        return self._snapshot.model.data

    def _beside(
        self, models: Collection[ModelSettings], sampler: SamplerSettings
    ) -> list[Snapshot]:
        """Runs of other models on the same data, which are kept for the next question."""
        own = self._snapshot.model
        kept = _companions.setdefault(own, {})
        handles = {
            model: start_run(own.data, model, sampler)
            for model in models
            if (model, sampler) not in kept
        }
        try:
            kept |= {(model, sampler): handle.wait() for model, handle in handles.items()}
        finally:
            for handle in handles.values():
                handle.cancel()  # an interrupt must not leave the threads sampling
        return [kept[model, sampler] for model in models]

    def _fit(self, with_prior: bool = False, with_plain: bool = False) -> Fit:
        """It may come with runs of its prior, and of its model without beliefs."""
        run = self._drawn
        settings = run.model.settings
        fit = Fit.of(settings).showing(run)
        wanted = {}
        if with_prior and fit.has_prior:
            wanted["prior"] = settings.without_data
        if with_plain and settings.plain:
            wanted["plain"] = settings.plain
        found = dict(zip(wanted, self._beside(wanted.values(), run.sampler), strict=True))
        prior, plain = (
            fit.showing(found[name]) if name in found else None for name in ("prior", "plain")
        )
        return replace(fit, prior=prior, plain=plain)

    def _answer(
        self, band: Band, index: Any, level: float, sentences: list[str], notes: Any = ()
    ) -> pd.DataFrame:
        doubts = doubts_about(self._drawn)
        words = " ".join(hedged(sentence, doubts) for sentence in sentences)
        notes = [*notes, *prediction_notes(self._drawn)]
        return by_output(self._dataset, band, index, level=level, sentence=words, notes=notes)

    def _effect_table(self, name: str, effect: Effect, level: float) -> pd.DataFrame:
        data = self._dataset
        index = along(data, name, effect.x)
        sentences = [effect.sentences[output] for output in data.distinct_outputs]
        table = self._answer(effect.curve, index, level, sentences)
        verdicts = zip(data.output_names, effect.stands_out.tolist(), strict=True)
        table.attrs["told_from_noise"] = dict(verdicts)
        return table

    def _effects_by_level(self, name: str, by: str, level: float) -> pd.DataFrame:
        if by == name:
            raise PriorscopeError(f"{quoted(name)} cannot be grouped by itself. Leave out by.")
        groups = effects_by_level_of(self._drawn, [name], by, level)
        tables = {
            group: self._effect_table(name, effects[name], level)
            for group, effects in groups.items()
            if effects
        }
        if not tables:
            raise PriorscopeError(
                f"{quoted(name)} does not vary within any level of {quoted(by)}. Leave out by."
            )
        table = pd.concat(tables, names=[by])
        attrs = {group: own.attrs for group, own in tables.items()}
        sentences = [f"Among {by} = {group}: {own['sentence']}" for group, own in attrs.items()]
        notes = next(iter(attrs.values()))["notes"]
        if constant := [group for group in groups if group not in tables]:
            notes = [*notes, f"{quoted(name)} does not vary among {listing(constant)}."]
        table.attrs = {
            "level": level,
            "sentence": " ".join(sentences),
            "notes": notes,
            "told_from_noise": {group: own["told_from_noise"] for group, own in attrs.items()},
        }
        return table

    def effect(self, name: str, *, by: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """How the prediction changes along one input: its accumulated local effect.

        It is indexed by the input's values or levels, has `predict`'s columns, and is centred over
        the training rows. `attrs["sentence"]` says it in words, and `attrs["told_from_noise"]`
        says for each class or target whether the effect is more than noise would give.

        Args:
            name: The input's column.
            by: Another input, which holds labels or only two values. The effect is then found
                among each of its levels' own rows. The index and `told_from_noise` begin with
                that level.
            level: The probability inside the band.
        """
        LEVEL.checked(level)
        data = self._dataset
        if name not in data.coding.sources:
            raise unknown("input", name, data.coding.sources)
        if by is None:
            effect = effects_in(*effect_sample(self._drawn), [name], level)[name]
            table = self._effect_table(name, effect, level)
        else:
            table = self._effects_by_level(name, by, level)
        warn(table.attrs["notes"])
        return table

    def coefficients(self, *, level: float = 0.95) -> pd.DataFrame:
        """The intercept and slopes of a model with no hidden units, in the data's own units.

        It is indexed by term, and has `predict`'s columns. For classes they are log odds against
        the first class, which therefore has none. For counts and logarithmic targets they are on
        the scale of the logarithm. `attrs["sentence"]` says which.

        Args:
            level: The probability inside the interval.
        """
        LEVEL.checked(level)
        if self._drawn.is_provisional:
            raise PriorscopeError("Coefficients need draws from after the warm-up. Let it run on.")
        table = self._coefficient_table(level)
        warn(table.attrs["notes"])
        return table

    def _coefficient_table(self, level: float) -> pd.DataFrame:
        found = coefficients_of(self._drawn, level)
        names = [self._dataset.output_names[output] for output in found.subjects]
        table = by_name(names, found.summary, pd.Index(found.terms, name="term"))
        notes = prediction_notes(self._drawn)
        table.attrs = {"level": level, "sentence": found.meaning, "notes": notes}
        return table

    def importance(self, *, level: float = 0.95) -> pd.DataFrame:
        """The root mean square slope along each input, times that input's standard deviation.

        For a label, it is the prediction's standard deviation across the levels. The table is
        indexed by input, from the most important down, and has `predict`'s columns.
        `attrs["sentence"]` says it in words, and `attrs["told_from_noise"]` lists for each class
        or target the inputs whose effects are more than noise would give.

        Args:
            level: The probability inside the interval.
        """
        LEVEL.checked(level)
        data = self._dataset
        names = data.coding.sources
        found = remembered(effects_of, self._drawn, level).importance
        sentences = [
            sentence
            for output in data.distinct_outputs
            for sentence in found.sentences(data, output)
        ]
        table = self._answer(found.summary, pd.Index(names, name="input"), level, sentences)
        table.attrs["told_from_noise"] = {
            name: [names[place] for place in found.ranked(output, True)]
            for output, name in enumerate(data.output_names)
        }
        warn(table.attrs["notes"])
        means = found.summary.mean
        shares = means / means.sum(axis=0).clip(1e-300)  # since targets' units differ
        return table.iloc[np.argsort(-shares.sum(axis=1), kind="stable")]

    def contrast(self, a: Scenarios, b: Scenarios, *, level: float = 0.95) -> pd.DataFrame:
        """The prediction in scenario `a`, less that in `b`, with `predict`'s columns.

        Inputs that a scenario does not name stay as each training row has them, and the difference
        is averaged over those rows. `attrs["sentence"]` says it in words.

        Args:
            a: Values of some inputs, as in {"age": 28} or "age=28". A table gives several.
            b: The same, with one row or as many as `a`.
            level: The probability inside the interval.
        """
        LEVEL.checked(level)
        data = self._dataset
        sample = effect_sample(self._drawn)
        first = _read(data, a)
        second = _read(data, b)
        count = max(len(first), len(second))
        if {len(first), len(second)} - {1, count} or count > _MOST_CONTRASTS:
            raise PriorscopeError(
                f"The scenarios have {len(first):,} and {len(second):,} rows. Give each one row, "
                f"or equally many, up to {_MOST_CONTRASTS:,}."
            )
        pairs = ((first[at % len(first)], second[at % len(second)]) for at in range(count))
        answers = [Answer.of(*sample, InScenarios(pair), level) for pair in pairs]
        band = Band(
            *np.concatenate([[*vars(answer.summary).values()] for answer in answers], axis=1)
        )
        index = pd.Index([answer.followed.label for answer in answers], name="contrast")
        sentences = [answers[0].sentence(data, output) for output in data.distinct_outputs]
        notes = dict.fromkeys(note for answer in answers for note in answer.followed.notes)
        table = self._answer(band, index, level, sentences, list(notes)[:_MOST_NOTES])
        warn(table.attrs["notes"])
        return table

    def checks(self, *, before: bool = False) -> Checks:
        """Whether the model fits: replicated data, leave-one-out PIT, coverage and residuals.

        Args:
            before: Check what the prior predicts instead, which samples it.
        """
        return Checks(self._fit(before), PlotSettings(before=before))

    def sensitivity(self, follow: str | None = None) -> pd.DataFrame:
        """Whether effects and predictions depend on the prior, by power-scaling.

        It is indexed by kind, quantity and class or target. `attrs["sentence"]` says it in words.

        Args:
            follow: One more quantity: a prediction such as "a=1, b=2", or a contrast such as
                "a=1 vs a=0".
        """
        data = self._dataset
        found = remembered(sensitivities_of, self._drawn, follow)
        rows = [
            {
                "kind": quantity.kind,
                "quantity": quantity.label,
                "output": data.output_names[quantity.output],
            }
            | {"mean": quantity.mean, "sd": quantity.sd}
            | {
                f"mean_at_{power:g}": mean
                for power, mean in zip(POWERS, quantity.scaled_means, strict=True)
            }
            | {"prior": quantity.prior.distance, "likelihood": quantity.likelihood.distance}
            | {"prior_shift": quantity.prior.shift.size, "prior_error": quantity.prior.shift.error}
            | {"bound_shift": quantity.bound.shift.size, "bound_error": quantity.bound.shift.error}
            | {"diagnosis": str(quantity.diagnosis)}
            | {"prior_stretch": quantity.prior.stretch.size}
            | {"bound_stretch": quantity.bound.stretch.size}
            for quantity in found
        ]
        table = pd.DataFrame(rows).set_index(["kind", "quantity", "output"])
        notes = followed_in(data, follow).notes if follow else ()
        table.attrs = {
            "sentence": sensitivity_sentence(data, found, doubts_about(self._drawn)),
            "notes": [*notes, *prediction_notes(self._drawn)],
        }
        warn(table.attrs["notes"])
        return table

    def beliefs(self) -> pd.DataFrame:
        """Hold each belief to account. It first fits the model without them, to hear the data.

        It is indexed by the beliefs' texts, and has these columns:

        - `prior_probability`: that the plain prior keeps the belief;
        - `kept`: the share of the posterior's curves that do;
        - `plain_kept`: the same share, in the posterior without beliefs;
        - `broken_elsewhere`: the share that break it at other rows, or between its points;
        - `conflict`: whether the data conflict with it. With no data it is missing;
        - for a value or a contrast, `asked_lower` and `asked_upper`. The 95% intervals that result
          begin `prior_` and `posterior_`, and that of the posterior without beliefs `plain_`;
        - `sentence`: all that in words.
        """
        beliefs = self._drawn.model.beliefs
        has_values = any(isinstance(belief, Value) for belief in beliefs)
        fit = self._fit(
            with_prior=has_values and bool(self._drawn.model.settings.data_weight), with_plain=True
        )
        table = account_frame(fit, accounts_of(fit) if beliefs else [])
        table.attrs["notes"] = prediction_notes(self._drawn)
        return table

    def gap(self, exact: "Questions | None" = None) -> pd.DataFrame:
        """How far this approximation is from the posterior. `attrs["sentence"]` says it in words.

        It is indexed by region: "among" the training rows, "between" any clusters of them, and
        "beyond" them. `width_ratio` is the width of its 95% band over the posterior's, and `shift`
        is the distance between the two mean curves, in posterior standard deviations.

        Args:
            exact: A result of MCMC on the same data. By default, the same model is sampled here.
        """
        found = self._gap(exact)
        table = pd.DataFrame(found.gap.to_dict()["regions"], dtype=float).T.rename_axis("region")
        table.attrs["sentence"] = found.sentence
        return table

    def _gap(self, exact: "Questions | None" = None) -> Gapped:
        run = self._drawn
        settings = run.model.settings
        if not run.method.is_approximate:
            raise PriorscopeError(
                f"{run.method.title} is no approximation to a posterior, so it has no gap."
            )
        if run.is_provisional:
            raise PriorscopeError("A gap needs draws from after the search. Let the run go on.")
        if exact is None:
            if settings.by_mcmc.method.is_approximate:
                raise PriorscopeError(
                    f"MCMC cannot sample {settings.title}. In Python, give gap() a result under "
                    "the hierarchical prior."
                )
            sampler = SamplerSettings(seed=run.sampler.seed)
            (other,) = self._beside([settings.by_mcmc], sampler)
            if other.error:
                raise other.error
        elif isinstance(exact, Questions):
            other = exact._drawn
        else:
            raise PriorscopeError("Give a result of MCMC, or nothing.")
        if other.method.is_approximate or not other.has_findings:
            raise PriorscopeError("A gap is measured from MCMC's draws after warm-up. Give those.")
        is_alike = other.model.has_mean == run.model.has_mean
        if not (is_alike and other.model.data.digest == run.model.data.digest):
            raise PriorscopeError(
                "The two runs differ in their rows, their columns or the target's transform. Fit "
                "both to the same data."
            )
        return gap_between(run, other)

    def evidence(self, *, effort: float = 1.0, executor: Executor | None = None) -> Evidence:
        """The probability of the data under this model, as `log` and `error`. Check its `agree`.

        It runs chains of its own, from the run's seed, with the data at their full weight.

        Args:
            effort: Four times as much about halves the error.
            executor: Where its replicates run. By default, on this machine's cores.
        """
        run = self._snapshot
        effort = EvidenceSettings(effort).effort
        jobs = evidence_jobs("", run.model.data, run.model.settings, run.sampler.seed, effort)
        results = wait_for(Batch(jobs, executor))
        if not (found := evidence_from(jobs, results)):
            raise PriorscopeError(min(results.failures.values()))
        warn([] if found.agree else [found.message])
        return found
