"""The evidence of compared models, beside cross-validation, BIC and NIC."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._analysis import chance
from priorscope._colours import GREY
from priorscope._plots.chart import Mark, Plot, Shape, dotted_line
from priorscope._plots.findings import Table
from priorscope._studies import NO_VERDICT_YET, Assessment, Assessments, still_sampling

_LEAST_LEAD, _ERRORS = 1.0, 3.0  # in log evidence; and in Monte Carlo errors of that
Line = tuple[str, str, dict[float, Assessment]]  # a name, a colour, and models by their places


def evidence_table(compared: Assessments) -> Table:
    rows = []
    for each in compared.models if compared.has_evidence else ():
        weighed, evidence = each.weighed, each.evidence
        assert weighed
        sampled = evidence if evidence and not evidence.approximate else None
        rows.append(
            {
                "Model": each.name,
                "Log evidence": evidence and evidence.log,
                "Error": sampled and sampled.error,
                "Replicates agree": sampled and sampled.agree,
                "Probability": _percentage(compared.evidence_weights.get(each)),
                "Stacking weight": _percentage(compared.stacking_weights.get(each)),
                "elpd": each.elpd if each.scores else None,
                "BIC": weighed.bic,
                "NIC": weighed.nic,
            }
        )
    return Table(
        "evidence",
        "Evidence and other criteria, on one scale: higher is better",
        pd.DataFrame(rows),
    )


def _percentage(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def evidence_verdict(compared: Assessments) -> tuple[str, str, bool]:
    """A headline, its reason, and whether they can be trusted."""
    found = {each: each.evidence for each in compared.models if each.evidence}
    if any(
        each.weighed and not (each.evidence or each.weighed.problem) for each in compared.models
    ):
        return (
            NO_VERDICT_YET,
            f"{len(found)} of {len(compared.models)} models have their evidence.",
            False,
        )
    if sampling := [model.name for model in compared.models if model.is_sampling]:
        return NO_VERDICT_YET, still_sampling(sampling), False
    if len(found) < 2:
        return "Nothing to compare.", "It takes two models with evidence.", False
    (best, first), (second, other), *_ = sorted(found.items(), key=lambda pair: -pair[1].log)
    lead, error = first.log - other.log, float(np.hypot(first.error, other.error))
    reason = (
        f"{best.name} leads {second.name} by {lead:.1f} ± {error:.1f} in log evidence. If one of "
        f"these models is true, its probability is {chance(compared.evidence_weights[best])}."
    )
    if doubtful := [each.name for each, evidence in found.items() if not evidence.agree]:
        caution = f"The replicates of {'; '.join(doubtful)} disagree, and may all be too low."
        return "The evidence is rough here.", f"{caution} {reason}", False
    if lead < max(_LEAST_LEAD, _ERRORS * error):
        return "The evidence has no clear favourite.", reason, True
    return f"The evidence favours {best.name}.", reason, True


def evidence_notes(compared: Assessments) -> list[str]:
    weighed = {each: each.weighed for each in compared.models if each.weighed}
    causes = dict.fromkeys(each.problem for each in weighed.values() if each.problem)
    notes = [
        *causes,
        *(
            f"{each.name}: {each.evidence.message}"
            for each in weighed
            if each.evidence and each.evidence.approximate
        ),
    ]
    if any(each.job.model.uses("bound") for each in weighed):
        notes.append(
            "Within a bound, the evidence falls without limit as the bound grows, and falls faster "
            "with more units. So the bound helps to decide which size it favours."
        )
    if any(each.is_diverging for each in weighed.values()):
        notes.append(
            "The theory of BIC and NIC fails where the maximum-likelihood weights diverge."
        )
    return notes


def evidence_plot(lines: list[Line], frame: Plot) -> Plot:
    marks = []
    for label, colour, members in lines:
        if found := [
            (x, e.log, 2 * e.error, e.agree) for x, each in members.items() if (e := each.evidence)
        ]:
            x, y, reach, agree = np.array(found).T
            marks.append(Mark(Shape.WHISKERS, label, colour, x=x, lower=y - reach, upper=y + reach))
            marks += dotted_line(label, colour, x, y, agree > 0)
    return replace(frame, title="Evidence (higher is better)", y_label="Log evidence", marks=marks)


def criteria_plot(lines: list[Line], frame: Plot) -> Plot:
    """They depend on the network's size alone, so the first family stands for all."""
    known = [
        {x: w for x, each in members.items() if (w := each.weighed) and w.bic is not None}
        for *_, members in lines
    ]
    marks, sizes = [], max(known, key=len)
    criteria: dict[str, tuple[str, Callable[..., float]]] = {
        "BIC": (GREY, lambda each: each.bic),
        "NIC": ("#B07AA1", lambda each: each.nic),
    }
    for name, (colour, value_of) in criteria.items() if sizes else ():
        x, y, is_diverging = np.array(
            [(at, value_of(each), each.is_diverging) for at, each in sizes.items()]
        ).T
        marks += dotted_line(name, colour, x, y, is_diverging == 0)
    return replace(
        frame, title="From maximum likelihood (higher is better)", y_label="Criterion", marks=marks
    )
