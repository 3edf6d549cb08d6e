"""What one column of a view shows at one moment."""

from dataclasses import dataclass, replace
from typing import Any

from priorscope._arrays import Flags, Floats
from priorscope._colours import model_colour
from priorscope._data import Dataset
from priorscope._errors import NothingToShow
from priorscope._inference import Snapshot, State, explain_error
from priorscope._plots.chart import Mark, Shape
from priorscope._posterior import Model
from priorscope._settings import MAXIMUM_LIKELIHOOD, ModelSettings

# Enough for a steady band while a run is live. A finished run uses more.
_FINAL_DRAWS = 4096
_LIVE_SHARE = 0.15
_FEWEST_DRAWS = 12


@dataclass(frozen=True, eq=False)
class Fit:
    """A posterior, a point estimate, a reason why there is neither, or nothing yet."""

    key: str
    title: str
    colour: str
    settings: ModelSettings | None = None
    snapshot: Snapshot | None = None
    problem: str | None = None
    prior: "Fit | None" = None  # the same model with the data switched off
    plain: "Fit | None" = None  # the same model without its beliefs
    pin: str | None = None  # the key of the pin that keeps it
    calm_state: str = ""  # its problem in a few words, if that is nobody's mistake

    @classmethod
    def of(cls, model: ModelSettings) -> "Fit":
        parts = model.prior, model.residual, model.transform, model.inference or "none"
        key = "-".join(part for part in parts if part not in ("normal", "none"))
        return cls(key, model.title, model_colour(model), model)

    def showing(self, run: Snapshot | Exception | None) -> "Fit":
        snapshot, error = (run, run.error) if isinstance(run, Snapshot) else (None, run)
        problem = explain_error(error) if error else None
        calm_state = error.state if isinstance(error, NothingToShow) else ""
        return replace(self, snapshot=snapshot, problem=problem, calm_state=calm_state)

    def dots(self, x: Floats, y: Floats, is_hollow: Flags, doubt: str) -> list[Mark]:
        """Points in the fit's colour. `doubt` says what the hollow ones mean."""
        marks = []
        if not is_hollow.all():
            marks.append(self.mark(Shape.DOTS, keyed=self.title, x=x[~is_hollow], y=y[~is_hollow]))
        if is_hollow.any():
            key = self.title if is_hollow.all() else ""
            marks.append(self.mark(Shape.RINGS, doubt, key, x=x[is_hollow], y=y[is_hollow]))
        return marks

    def mark(self, shape: Shape, what: str = "", keyed: str = "", **columns: Any) -> Mark:
        """In this fit's colour and under its name. `keyed` is its entry in the legend, if any."""
        label = f"{self.title}: {what}" if what else self.title
        return Mark(shape, label, self.colour, keyed=keyed, **columns)

    def shares_axes(self, data: Dataset) -> bool:
        if not (self.snapshot and self.pin):
            return True
        own = self.snapshot.model.data
        return (own.input_names, own.output_names) == (data.input_names, data.output_names)

    def data_seen(self, present: Dataset) -> Dataset:
        """The data that this fit was given. Only a pinned run's can differ from the present."""
        if not (self.snapshot and self.pin):
            return present
        own = self.snapshot.model.data
        if own.is_blank and own.train is own.outline:  # the corners of a canvas are no points
            return replace(own, train=own.train[:0])
        return own

    @property
    def before_the_data(self) -> "Fit":
        """Its prior's run, under its own name. Maximum likelihood has none."""
        alone = self.prior or Fit("", "", "")
        own = {name: getattr(alone, name) for name in ("snapshot", "problem", "calm_state")}
        settings = self.settings.by_mcmc if self.settings and self.has_prior else self.settings
        return replace(self, **own, settings=settings, prior=None, plain=None)

    @property
    def is_posterior(self) -> bool:
        if self.settings:
            return not self.settings.method.is_point_estimate
        return self.key != MAXIMUM_LIKELIHOOD

    @property
    def has_prior(self) -> bool:
        """False only for maximum likelihood."""
        if self.settings:
            return self.settings.method.uses_prior
        return self.key != MAXIMUM_LIKELIHOOD

    @property
    def searches(self) -> bool:
        """Whether its method searches for one answer, and so has no chains."""
        return bool(self.settings and self.settings.method.searches)

    @property
    def is_settled(self) -> bool:
        if self.snapshot:
            return self.snapshot.state.is_final
        return self.problem is not None

    @property
    def has_curve(self) -> bool:
        return bool(self.snapshot and self.snapshot.has_draws)

    @property
    def stamp(self) -> object:
        """Differs whenever the curves may."""
        others = self.prior and self.prior.stamp, self.plain and self.plain.stamp
        if run := self.snapshot:
            drawn = len(run.warmup), len(run.sampling), run.sampling.stride
            resting = run.state.is_final, run.state is State.PAUSED, run.is_stalled
            return self.title, self.colour, run.model, run.sampler, drawn, resting, others
        return self.problem, others

    @property
    def rough_stamp(self) -> object:
        own = replace(self, prior=None, plain=None).stamp
        if (run := self.snapshot) and run.state in (State.WARMING_UP, State.SAMPLING):
            own = run.model, run.sampler, run.iteration.bit_length()
        return own, self.plain and (self.plain.rough_stamp, self.prior and self.prior.rough_stamp)

    def sample(self, share: float = 1.0) -> tuple[Model, Floats] | None:
        """The model and the draws to summarise, or a share of them for costly views."""
        if self.snapshot and self.snapshot.has_draws:
            model = self.snapshot.model
            share *= 1 if self.is_settled else _LIVE_SHARE
            most = int(share * min(_FINAL_DRAWS, model.most_draws))
            return model, self.snapshot.pooled(max(most, _FEWEST_DRAWS))
        return None
