"""Sensitivities to the prior, in sentences."""

from collections.abc import Sequence

from priorscope._analysis.sensitivity import UNKNOWN, Diagnosis, Sensitivity
from priorscope._analysis.wording import hedged, with_error
from priorscope._data import Dataset

_OPENINGS = {
    Diagnosis.CONFLICT: "There are signs of prior-data conflict: the two pull apart on",
    Diagnosis.WEAK_DATA: "The prior, more than the data, decides",
    Diagnosis.PRIOR: "The prior matters to",
    Diagnosis.BOUND: "The bound matters to",
}


def most_moved(found: Sequence[Sensitivity]) -> Sensitivity | None:
    """Of those with the gravest diagnosis, the one that moves farthest in the data's units."""
    for diagnosis in _OPENINGS:
        if alike := [quantity for quantity in found if quantity.diagnosis is diagnosis]:
            return max(alike, key=lambda quantity: quantity.response.notable_size * quantity.sd)
    return None


def sensitivity_sentence(data: Dataset, found: Sequence[Sensitivity], doubts: Sequence[str]) -> str:
    """Any followed quantity has the first word. `doubts` are any about the run."""
    followed = [quantity for quantity in found if quantity.kind == "followed"]
    others = [quantity for quantity in found if quantity.kind != "followed"]
    chosen = followed or found
    levers = "the prior's power" + ("" if found[0].bound is UNKNOWN else " or the bound")

    def subject(count: int) -> str:
        if followed:
            return f"the answer for {followed[0].label}"
        return f"{count} of {len(found)} predictions and effects" if count else ""

    remedy = ""
    if worst := most_moved(chosen):
        moved = sum(quantity.is_moved for quantity in chosen)
        alike = sum(quantity.diagnosis is worst.diagnosis for quantity in chosen)
        opening = f"{_OPENINGS[worst.diagnosis]} {subject(alike)}"
        more = f", and {moved - alike} more moved notably" if moved > alike and not followed else ""
        sentences = [f"{opening}{more}.", _how_far(data, worst)]
    elif unclear := sum(quantity.diagnosis is Diagnosis.UNCLEAR for quantity in chosen):
        sentences = [f"These draws are too few to tell whether {levers} moves {subject(unclear)}."]
        remedy = " A sweep would show it."
    else:
        what = subject(0) or "any prediction or effect"
        sentences = [f"A small change in {levers} hardly moves {what}."]
    findings = " ".join(hedged(sentence, doubts) for sentence in sentences) + remedy
    if followed and (moved := sum(quantity.is_moved for quantity in others)):
        rest = f"Of the other {len(others)} predictions and effects, {moved} moved notably."
        return f"{findings} {hedged(rest, doubts)}"
    return findings


def _how_far(data: Dataset, quantity: Sensitivity) -> str:
    shift, stretch, _ = quantity.response
    lever = "bound" if quantity.diagnosis is Diagnosis.BOUND else "prior's power"
    what = f"{data.output_label(quantity.output)} for {quantity.label}"
    if abs(shift.size) == quantity.response.notable_size:
        distance = with_error(shift.size * quantity.sd, shift.error * quantity.sd)
        how = f"move {what} by {distance}, or {abs(shift.size):.1f} standard deviations"
    else:
        verb = "widen" if stretch.size > 0 else "narrow"
        how = (
            f"{verb} the 90% interval of {what} by {abs(stretch.size):.1f} standard deviations "
            "at each end"
        )
    return f"At this rate, doubling the {lever} would {how}."
