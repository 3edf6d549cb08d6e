"""A pinned run is kept whatever the controls are then set to."""

from dataclasses import dataclass, replace

from priorscope._colours import PIN_COLOURS
from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings

MOST_PINS = len(PIN_COLOURS)


@dataclass(frozen=True)
class Pin:
    """The settings of the run, from which a link can compute it again."""

    slot: int
    data: DataSettings
    model: ModelSettings
    sampler: SamplerSettings

    @property
    def key(self) -> str:
        return f"pin-{self.slot}"

    @property
    def run(self) -> "Pin":
        """The same for every pin of this run, whichever slot it has."""
        return replace(self, slot=1)

    @property
    def colour(self) -> str:
        return PIN_COLOURS[self.slot - 1]


def free_slot(pins: tuple[Pin, ...]) -> int:
    for slot in range(1, MOST_PINS + 1):
        if all(pin.slot != slot for pin in pins):
            return slot
    raise PriorscopeError(f"At most {MOST_PINS} runs can be pinned. Unpin one first.")


def joined(pins: tuple[Pin, ...], more: tuple[Pin, ...]) -> tuple[Pin, ...]:
    """The pins, and then those of `more` that are of other runs, each in a free slot."""
    for pin in more:
        if all(pin.run != other.run for other in pins):
            is_taken = any(pin.slot == other.slot for other in pins)
            pins = (*pins, replace(pin, slot=free_slot(pins)) if is_taken else pin)
    return pins


def same_chains(first: SamplerSettings, second: SamplerSettings) -> bool:
    """The ESS target and the time limit change where chains stop, but not their draws."""
    return replace(first, ess=second.ess, max_seconds=second.max_seconds) == second


def is_same_run(first: Snapshot, second: Snapshot) -> bool:
    same_model = first.model.settings == second.model.settings
    same_data = first.model.data.digest == second.model.data.digest
    return same_model and same_data and same_chains(first.sampler, second.sampler)
