"""Beliefs about the curve, in the data's units: their text, their points, and their factor."""

from priorscope._beliefs.contradictions import require_consistent
from priorscope._beliefs.points import (
    STEPS,
    averaged_rows,
    domain_of,
    lines_among_data,
    other_lines,
    range_of,
    scenario_at,
    swept,
)
from priorscope._beliefs.reading import BeliefError, can_be_read, read_belief
from priorscope._beliefs.scales import Ruler
from priorscope._beliefs.statements import Belief, Bound, Condition, Length, Shape, Size, Value
from priorscope._beliefs.terms import LineTerm, Term, ValueTerm, as_walls, line_term, term_of
from priorscope._beliefs.writing import written
