"""Name and colour the models of a comparison by what sets them apart."""

import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from priorscope._arrays import Floats
from priorscope._colours import graded, model_colour
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted, so_many
from priorscope._functions.network import ACTIVATIONS
from priorscope._functions.process import COVARIANCES
from priorscope._inference import Snapshot
from priorscope._priors import PRIORS
from priorscope._settings import MOST_MODELS, SLOTS, SWEPT, ModelSettings, SamplerSettings, Swept
from priorscope._studies.cross_validation import Candidate
from priorscope._studies.job import Job

Recipe = tuple[Dataset, ModelSettings, SamplerSettings]
Phrase = Callable[[Dataset, ModelSettings, SamplerSettings], str]


def recipe_of(run: Snapshot) -> Recipe:
    return run.model.data, run.model.settings, run.sampler


def _units(model: ModelSettings) -> str:
    in_words = {0: "linear", math.inf: "infinitely wide"}.get(model.hidden)
    return (in_words or so_many(model.hidden, "unit")) if model.uses("hidden") else ""


def _activation(model: ModelSettings) -> str:
    """Unless one was chosen, each prior's own goes without saying."""
    chosen = ACTIVATIONS[model.activation].title if model.activation else "own activation"
    return chosen if model.uses("activation") else ""


def _covariance(model: ModelSettings) -> str:
    return COVARIANCES[model.covariance].title if model.uses("covariance") else ""


def _periods(model: ModelSettings) -> str:
    periods = ModelSettings.fields()["period"].format(model.period)
    return f"period {periods}" if periods else ""


def _sigmas(data: Dataset, model: ModelSettings) -> str:
    if len(data.target) == 1 or PRIORS[model.prior].shares_sigma:
        return ""
    return "one σ" if model.shared_sigma else "a σ each"


def _dropout_rate(model: ModelSettings) -> str:
    return f"{100 * model.dropout_rate:g}% dropped" if model.uses("dropout_rate") else ""


def _inputs(names: tuple[str, ...]) -> str:
    return " + ".join(names) if len(names) < 3 else so_many(len(names), "input")


def _widths(data: Dataset, model: ModelSettings, sampler: SamplerSettings) -> str:
    return " ".join(text for _, text in model.widths)


# An empty phrase means that the model ignores the setting.
_PHRASES: tuple[Phrase, ...] = (
    lambda data, model, sampler: _units(model),
    lambda data, model, sampler: so_many(model.layers, "layer") if model.uses("layers") else "",
    lambda data, model, sampler: f"B = {model.bound:g}" if model.uses("bound") else "",
    lambda data, model, sampler: _activation(model),
    lambda data, model, sampler: "with biases" if model.has_biases else "no biases",
    lambda data, model, sampler: _covariance(model),
    lambda data, model, sampler: _periods(model),
    lambda data, model, sampler: _sigmas(data, model),
    lambda data, model, sampler: f"ν = {model.weight_dof:g}" if model.uses("weight_dof") else "",
    lambda data, model, sampler: f"{model.members} members" if model.uses("members") else "",
    lambda data, model, sampler: _dropout_rate(model),
    lambda data, model, sampler: f"weight {model.data_weight:g}",
    _widths,
    lambda data, model, sampler: _inputs(data.coding.table_columns),
    lambda data, model, sampler: f"exposure {data.settings.exposure or 'ignored'}",
    lambda data, model, sampler: "standardised" if data.settings.standardize else "unscaled",
    lambda data, model, sampler: so_many(len(data.train), "row"),
    lambda data, model, sampler: sampler.method,
    lambda data, model, sampler: f"seed {sampler.seed}",
)


# By those phrases.
_NAMED = ("hidden", "layers", "bound", "weight_dof", "members", "dropout_rate", "data_weight")


def _swept_phrase(swept: Swept, data: Dataset, model: ModelSettings, _: SamplerSettings) -> str:
    if not swept.matters_to(model, data.likelihood.unused_slots):
        return ""
    return f"{swept.name.replace('_', ' ')} {swept.value_in(model):g}"


def _belief_phrases(models: Sequence[ModelSettings]) -> list[str]:
    """For each model, the beliefs that it has and some other lacks, or else those that it lacks."""
    stated = list(dict.fromkeys(text for model in models for text in model.beliefs))
    differing = [text for text in stated if any(text not in model.beliefs for model in models)]
    phrases = []
    for model in models:
        held = [text for text in differing if text in model.beliefs]
        lacked = [text for text in differing if text not in model.beliefs]
        if not differing:
            phrases.append("")
        elif len(differing) > 1 and not model.beliefs:
            phrases.append("no beliefs")
        elif len(lacked) == 1 and len(held) != 1:
            phrases.append(f"without {quoted(lacked[0])}")
        elif held:
            more = f" and {len(held) - 1} more" if len(held) > 1 else ""
            phrases.append(f"with {quoted(held[0])}{more}")
        else:
            phrases.append(f"without {so_many(len(lacked), 'belief')}")
    return phrases


def titles_among(models: Sequence[ModelSettings]) -> list[str]:
    """Beside an approximation to it, a model that MCMC fits says so."""
    approximated = {
        model.title: model.by_mcmc.title for model in models if model.method.is_approximate
    }
    plain = {exact for title, exact in approximated.items() if title != exact}
    return [f"MCMC, {model.title}" if model.title in plain else model.title for model in models]


def distinct_names(recipes: Sequence[Recipe], swept: Collection[str] = ()) -> list[str]:
    """Each model's title, with only those settings that differ among them."""
    parts = [[title] for title in titles_among([model for _, model, _ in recipes])]
    further: list[Phrase] = [
        partial(_swept_phrase, SWEPT[name])
        for name in swept
        if name in SWEPT and name not in _NAMED
    ]
    # A swept width has its own phrase.
    usual = [phrase for phrase in _PHRASES if phrase is not _widths or not SLOTS.keys() & swept]
    for phrase in (*usual, *further):
        phrases = [phrase(*recipe) for recipe in recipes]
        if len(set(phrases) - {""}) > 1:
            for own, text in zip(parts, phrases, strict=True):
                own += [text] if text else []
    for own, text in zip(parts, _belief_phrases([model for _, model, _ in recipes]), strict=True):
        own += [text] if text else []
    names = [", ".join(own) for own in parts]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def shared_title(recipes: Sequence[Recipe]) -> str:
    """That of the one model which several methods fit to the same data, if they do."""
    fitted = {(data.digest, model.by_mcmc) for data, model, _ in recipes}
    models = [model for _, model, _ in recipes]
    is_shared = len(fitted) == 1 < len({model.method_name for model in models})
    has_prior = all(model.method.uses_prior for model in models)
    return models[0].by_mcmc.title if is_shared and has_prior else ""


def without_shared_title(names: Sequence[str], recipes: Sequence[Recipe]) -> list[str]:
    """A comparison's sentences list many names, so it states what they share only once."""
    shared = shared_title(recipes)
    return [name.replace(f", {shared}", "", 1) if shared else name for name in names]


def graded_colours(models: Sequence[ModelSettings]) -> list[str]:
    """Each prior keeps its hue, and its variants run from light to dark."""
    hues = [model_colour(model) for model in models]
    shades = {hue: iter(graded(hue, hues.count(hue))) for hue in hues}
    return [next(shades[hue]) for hue in hues]


def swept_models(data: Dataset, models: Sequence[ModelSettings], name: str) -> list[ModelSettings]:
    """Those to which a setting makes a difference."""
    return [
        model for model in models if SWEPT[name].matters_to(model, data.likelihood.unused_slots)
    ]


def _varied(data: Dataset, model: ModelSettings, values: Mapping[str, object]) -> ModelSettings:
    model = model.with_values(values)
    for slot in values:
        if slot in SLOTS and swept_models(data, [model], slot):
            model = SWEPT[slot].set_in(model, values[slot])
    return model.essential()


def grid_candidates(
    data: Dataset,
    models: Sequence[ModelSettings],
    sampler: SamplerSettings,
    line: Floats | None,
    **swept: Sequence[object],
) -> list[Candidate]:
    """Every model at every combination of the swept values that makes a difference to it."""
    varied = (
        _varied(data, model, dict(zip(swept, values, strict=True)))
        for model in models
        for values in itertools.product(*swept.values())
    )
    distinct = list(dict.fromkeys(varied))
    if len(distinct) > MOST_MODELS:
        raise PriorscopeError(
            f"That makes {len(distinct)} models, and the limit is {MOST_MODELS}. List fewer."
        )
    recipes = [(data, model, sampler) for model in distinct]
    names = without_shared_title(distinct_names(recipes, swept), recipes)
    jobs = [
        Job(name, data, model, sampler, line=line)
        for name, model in zip(names, distinct, strict=True)
    ]
    return list(zip(jobs, graded_colours(distinct), strict=True))


def finished_candidates(
    runs: Mapping[str, Snapshot],
    data: Dataset,
    line: Floats,
    colours: Sequence[str] | None = None,
) -> list[Candidate]:
    """Named runs that need no more sampling. Only those with the inputs of `data` get a curve."""
    jobs = []
    for name, run in runs.items():
        has_curve = run.model.data.input_names == data.input_names
        jobs.append(Job(name, *recipe_of(run), line=line if has_curve else None, finished=run))
    return list(zip(jobs, colours or graded_colours([job.model for job in jobs]), strict=True))
