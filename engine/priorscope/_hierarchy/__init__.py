"""Widths and noise levels that have priors of their own, and the named parts of a draw."""

from priorscope._hierarchy.kernel import (
    Hierarchy,
    NodeDensity,
    add_hyperprior_gradient,
    draw_hierarchy,
    log_hyperprior,
    log_mean,
    node_density,
    update_node,
)
from priorscope._hierarchy.slicing import log_conditional, slice_step
from priorscope._hierarchy.tree import Tree
from priorscope._hierarchy.variables import Kind, Variable, title_of
