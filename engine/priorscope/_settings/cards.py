"""What settings know of priors and of methods of inference. The pieces themselves inherit these."""

from collections.abc import Mapping
from typing import Any, ClassVar

from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._registry import Registry, listed_in
from priorscope._settings.prior_registry import PriorRegistry
from priorscope._settings.widths import SLOTS, Width


class PriorCard:
    """How a prior is shown, and the settings that it uses."""

    title: ClassVar[str]
    group: ClassVar[str] = "Other priors"  # its heading on the page
    colour: ClassVar[str]  # which must show on a white page and on a dark one
    formula: ClassVar[str]
    meaning: ClassVar[str]
    caveat: ClassVar[str]
    settings_used: ClassVar[tuple[str, ...]] = ()  # of those that are specific to some priors
    widths: ClassVar[Mapping[str, str]] = {}  # by slot: the defaults, in FBM's notation
    fixed_widths: ClassVar[tuple[str, ...]] = ()  # the slots that take no ν
    takes_residuals: ClassVar[bool] = True  # other than normal ones
    shares_sigma: ClassVar[bool] = False  # its formula assumes that all targets have one σ
    residual_titles: ClassVar[Mapping[str, str]] = {}  # where it has its own
    draws_exactly: ClassVar[bool] = True  # without the data, it needs no Markov chain
    scales_evenly: ClassVar[bool] = True  # doubling a scale only doubles the draws of its weights
    ignores_wild_values: ClassVar[bool] = False  # when the columns are standardised for it
    most_hidden: ClassVar[int] = 20  # units in a posterior
    may_be_deep: ClassVar[bool] = True  # it is defined for more than one hidden layer
    may_lack_biases: ClassVar[bool] = False  # its weights are independent, with fixed scales
    most_drawn: ClassVar[int] = 0  # units in the prior alone, if that may have more
    usual_inference: ClassVar[str] = "mcmc"
    definition: ClassVar[object] = None  # of a user's own prior

    @classmethod
    def named(cls) -> str:
        """As the subject of a sentence."""
        return f"The {cls.title} prior"

    @classmethod
    def formula_in(cls, settings: Any) -> str:
        """Its formula, given the settings of a model."""
        return cls.formula

    @classmethod
    def require_suitable_width(cls, slot: str, text: str) -> None:
        """A width may not turn one prior into another, which would show it under the wrong name."""
        if not cls.widths:
            raise PriorscopeError(f"{cls.named()} has no widths. Leave them out.")
        if slot not in cls.widths:
            raise unknown(f"{cls.title} width", slot, cls.widths)
        given = Width.parse(text, slot)
        usual = Width.parse(cls.widths[slot], slot)
        if slot in cls.fixed_widths and not given.is_fixed:
            remedy = "It is fixed here, so leave out ν"
        elif slot in ("input_weights", "relevance") and given.has_subgroups != usual.has_subgroups:
            remedy = f"It {'needs a' if usual.has_subgroups else 'takes no'} ν for each input"
        else:
            return
        raise PriorscopeError(
            f"{SLOTS[slot].label}: {quoted(text)} does not suit the {cls.title} prior. "
            f"{remedy}, as in {cls.widths[slot]}."
        )


class MethodCard:
    """How a method of inference is shown, and what kind of answer it gives."""

    title: ClassVar[str]
    meaning: ClassVar[str] = ""
    caution: ClassVar[str] = ""  # what anyone who reads its predictions must know
    settings_used: ClassVar[tuple[str, ...]] = ()  # of those that are specific to some methods
    is_approximate: ClassVar[bool] = False  # its draws stand in for the posterior's
    is_point_estimate: ClassVar[bool] = False  # it gives one curve, and so no intervals
    is_gaussian: ClassVar[bool] = False  # in the weights, or in some coordinates for them
    searches: ClassVar[bool] = False  # its warm-up improves on one answer
    optimises_scales: ClassVar[bool] = False  # it leaves the widths and the noise at single values
    can_be_reweighted: ClassVar[bool] = True  # to leave a row out, or to change the prior's power
    has_sound_bands: ClassVar[bool] = True  # right for a linear model, so tests may use them
    uses_prior: ClassVar[bool] = True
    objective: ClassVar[str] = ""  # what its search improves, if its draws record that
    is_a_loss: ClassVar[bool] = False  # the objective is shown with its sign changed

    @classmethod
    def label(cls) -> str:
        """Its title in the name of a run, which says if it is approximate."""
        needs_saying = cls.is_approximate and "approx" not in cls.title
        return f"{cls.title} (approx.)" if needs_saying else cls.title

    @classmethod
    def start_count(cls, settings: Any) -> int:
        """How many starts' objectives each draw records, given the settings of a model."""
        return 0

    @classmethod
    def draws_while_searching(cls, settings: Any) -> int:
        """How many of a search's latest draws stand for what it has found so far."""
        return 1


METHOD_CARDS: Registry[type[MethodCard]] = listed_in("_inference", "methods")
SAMPLER_CARDS: Registry[Any] = listed_in("_inference", "samplers")
PRIOR_CARDS: PriorRegistry[type[PriorCard]] = PriorRegistry()
