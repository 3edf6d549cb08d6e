"""Verdicts on many beliefs from one run. All that a verdict needs is the run without beliefs."""

from priorscope._analysis.belief_conflict import conflict_along, conflict_at
from priorscope._beliefs import Value, read_belief, term_of
from priorscope._inference import prior_curves
from priorscope._plots.belief_answers import curves_of


def conflicts(result, texts):
    model = result._snapshot.model
    curves = curves_of(result._snapshot)
    prior = prior_curves(model.data, model.settings)

    def verdict(belief):
        if not isinstance(belief, Value):
            return conflict_along(belief, curves)
        term = term_of(belief, model.data, model.likelihood.link(belief.output))
        after, before = curves.predict(term.points), prior.predict(term.points)
        return conflict_at(term, after, before, after.ravel())

    return [verdict(read_belief(text, model.data)).is_conflict for text in texts]
