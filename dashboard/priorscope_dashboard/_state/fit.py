"""What one column of the page shows at one moment."""

from dataclasses import dataclass

from priorscope._arrays import Floats
from priorscope._models.base import Model
from priorscope._models.maximum_likelihood import MaximumLikelihood
from priorscope._runs.snapshot import Snapshot
from priorscope._settings import ModelSettings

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

    @property
    def is_posterior(self) -> bool:
        return self.key != MAXIMUM_LIKELIHOOD

    @property
    def is_settled(self) -> bool:
        if self.snapshot:
            return self.snapshot.state.is_final
        return self.problem is not None or bool(self.estimate and self.estimate.finished)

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
