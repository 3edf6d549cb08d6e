"""What one column of the page shows at one moment."""

from dataclasses import dataclass, replace

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._models.base import Model
from priorscope._models.maximum_likelihood import MaximumLikelihood
from priorscope._runs.advice import explain_error
from priorscope._runs.snapshot import Snapshot, State
from priorscope._settings.model import ModelSettings
from priorscope_dashboard._session.pins import Pin

MAXIMUM_LIKELIHOOD = "maximum-likelihood"
# Enough for a steady band while a run is live. A finished run uses more.
_FINAL_DRAWS, _LIVE_SHARE, _FEWEST_DRAWS = 4096, 0.15, 12


@dataclass(frozen=True, eq=False)
class Fit:
    """A posterior, a point estimate, a reason why there is neither, or nothing yet."""

    key: str
    title: str
    colour: str
    settings: ModelSettings | None = None
    snapshot: Snapshot | None = None
    estimate: MaximumLikelihood | None = None
    problem: str | None = None
    prior: "Fit | None" = None  # the same model with the data switched off
    pin: Pin | None = None

    def showing(self, run: Snapshot | str | None) -> "Fit":
        if not isinstance(run, Snapshot):
            return replace(self, problem=run)
        return replace(self, snapshot=run, problem=explain_error(run.error) if run.error else None)

    def shares_axes(self, data: Dataset) -> bool:
        if not (self.snapshot and self.pin):
            return True
        own = self.snapshot.model.data
        return (own.input_names, own.output_names) == (data.input_names, data.output_names)

    @property
    def is_posterior(self) -> bool:
        return self.key != MAXIMUM_LIKELIHOOD

    @property
    def is_settled(self) -> bool:
        if self.snapshot:
            return self.snapshot.state.is_final
        return self.problem is not None or bool(self.estimate and self.estimate.finished)

    @property
    def has_curve(self) -> bool:
        return bool(self.estimate or (self.snapshot and self.snapshot.has_draws))

    @property
    def stamp(self) -> object:
        """Differs whenever the curves may."""
        if self.snapshot:
            run = self.snapshot
            drawn = len(run.warmup), len(run.sampling), run.sampling.stride
            return (
                run.model,
                run.sampler,
                drawn,
                run.state.is_final,
                run.state is State.PAUSED,
                self.prior and self.prior.stamp,
            )
        return self.estimate and (self.estimate.model, self.estimate.log_likelihood)

    def sample(self, share: float = 1.0) -> tuple[Model, Floats] | None:
        """The model and the draws to summarise, or a share of them for costly views."""
        if self.estimate:
            return self.estimate.model, self.estimate.weights[None]
        if self.snapshot and self.snapshot.has_draws:
            model = self.snapshot.model
            most = share * min(_FINAL_DRAWS, model.most_draws) * (self.is_settled or _LIVE_SHARE)
            return model, self.snapshot.pooled(max(int(most), _FEWEST_DRAWS))
        return None
