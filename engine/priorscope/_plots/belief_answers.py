"""What a run's prior believes, and the account of its beliefs. Both take a moment to work out."""

import weakref
from functools import partial

import pandas as pd

from priorscope._analysis import (
    Account,
    Curves,
    DrawnCurves,
    Witnesses,
    accounts,
    hedged,
    verdict_on,
)
from priorscope._inference import Snapshot, prior_curves
from priorscope._plots.answers import finding_draws
from priorscope._plots.fit import Fit
from priorscope._posterior import LinearisedNetwork, Model
from priorscope._settings import ModelSettings
from priorscope._studies import doubts_about

_MOST_DRAWS = 2048
_DRAWS_OF_A_PROCESS = 240
_SHARES = ("prior_probability", "kept", "plain_kept", "broken_elsewhere")
_INTERVALS = {"asked": "asked", "prior": "before", "plain": "plain", "posterior": "after"}
_plain_priors: "weakref.WeakKeyDictionary[Model, dict[ModelSettings, Curves]]" = (
    weakref.WeakKeyDictionary()
)


def curves_of(run: Snapshot) -> DrawnCurves:
    """Raises PriorscopeError while the run has no draws from after its warm-up."""
    model = run.model
    is_process = model.most_joint_rows < _MOST_DRAWS and not model.settings.is_infinite
    most = min(_DRAWS_OF_A_PROCESS if is_process else _MOST_DRAWS, model.most_draws)
    return DrawnCurves(model, finding_draws(run, most).reshape(-1, model.blocks.width))


def plain_prior(run: Snapshot, is_scaled: bool = True) -> Curves:
    """With no belief's factor. If it `is_scaled`, it has any stated size and length."""
    model = run.model
    settings = model.settings if is_scaled else model.settings.without_beliefs
    if isinstance(model, LinearisedNetwork) and model.has_chosen_scales:
        settings = model.gaussian_settings(model.blocks.of(run.draws[0, -1], "prior"))
    kept = _plain_priors.setdefault(model, {})
    if settings not in kept:
        kept[settings] = prior_curves(model.data, settings)
    return kept[settings]


def prior_sample(prior: Snapshot) -> Curves:
    """Of a run with no data. Unless beliefs reweight it, that is a larger sample than its own."""
    return curves_of(prior) if prior.model.terms else plain_prior(prior)


def _curves_if_ready(fit: Fit | None) -> DrawnCurves | None:
    run = fit.snapshot if fit else None
    return curves_of(run) if run and run.has_findings else None


def accounts_of(fit: Fit) -> list[Account]:
    """From the fit's own run, and whichever of its prior's and its plain model's are ready."""
    run = fit.snapshot
    assert run
    has_data = run.model.settings.data_weight > 0
    return accounts(
        Witnesses(
            posterior=curves_of(run),
            prior=_curves_if_ready(fit.prior if has_data else fit),
            plain_posterior=_curves_if_ready(fit.plain) if has_data else None,
            plain_prior=plain_prior(run),
            unscaled_prior=partial(plain_prior, run, is_scaled=False),
        )
    )


def conflicting(run: Snapshot, plain: Snapshot) -> list[str]:
    """Those of a run's beliefs with which the data conflict. Only `plain` needs any draws."""
    curves = curves_of(plain)
    return [
        belief.text
        for belief in run.model.beliefs
        if verdict_on(belief, curves, partial(plain_prior, run)).is_conflict
    ]


def account_sentence(fit: Fit, account: Account) -> str:
    """The verdict carries any doubt about the run without beliefs, and the rest about its own."""
    assert fit.snapshot
    details = hedged(account.details(), doubts_about(fit.snapshot))
    plain = fit.plain.snapshot if fit.plain else None
    if not (account.verdict and plain):
        return details
    return f"{hedged(account.verdict.sentence, doubts_about(plain))} {details}"


def account_frame(fit: Fit, found: list[Account]) -> pd.DataFrame:
    """As `Result.beliefs` gives it."""
    rows = []
    for account in found:
        row: dict[str, object] = {"belief": account.belief.text}
        row |= {name: getattr(account, name) for name in _SHARES}
        row["conflict"] = account.verdict.is_conflict if account.verdict else None
        for prefix, name in _INTERVALS.items():
            row[f"{prefix}_lower"], row[f"{prefix}_upper"] = getattr(account, name)
        rows.append(row | {"sentence": account_sentence(fit, account)})
    ends = [f"{prefix}_{end}" for prefix in _INTERVALS for end in ("lower", "upper")]
    kinds = dict.fromkeys(_SHARES, "float") | {"conflict": "boolean"} | dict.fromkeys(ends, "float")
    table = pd.DataFrame(rows, columns=["belief", *kinds, "sentence"])
    return table.astype(kinds).set_index("belief")
