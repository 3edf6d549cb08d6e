"""Widths and noise levels that have priors of their own, and the named parts of a draw."""

from priorscope._hierarchy.kernel import (
    Evidence,
    Hierarchy,
    add_hyperprior_gradient,
    draw_hierarchy,
    gaussian_evidence,
    log1p_sum,
    log_hyperprior,
    log_mean,
    update_node,
)
from priorscope._hierarchy.slicing import log_conditional, slice_step
from priorscope._hierarchy.tree import Tree
from priorscope._hierarchy.variables import Kind, Variable
