"""Compiling and caching kernels, and the arithmetic that they share."""

from priorscope._compiled.cache import cache_root, completion_mark, source_digest
from priorscope._compiled.elementary import exp, exp_as_fraction, log
from priorscope._compiled.indirect import Indirect, call_at, indirect, indirect_method
from priorscope._compiled.jit import entry_point, implements, inlined, kernel, method, outlined
from priorscope._compiled.lanes import (
    LANES,
    Lanes,
    fill,
    if_less,
    larger,
    load,
    magnitude,
    padded,
    smaller,
    sqrt,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._compiled.lapack import (
    Arguments,
    factorise,
    invert_factored,
    multiply_by_factor,
    new_arguments,
    solve_with_factor,
    square_factor,
)
from priorscope._compiled.linalg import (
    cholesky,
    clear,
    copy,
    gram,
    gram_schmidt,
    log_diagonal,
    solve_lower,
    solve_upper,
    squared_length,
)
from priorscope._compiled.products import TILE, add_products, combine, solve_columns
from priorscope._compiled.progress import compile_progress, restart_compile_progress
from priorscope._compiled.singles import (
    PATCH,
    SINGLES,
    Singles,
    add_single_products,
    combine_singles,
    fill_singles,
    single_zeros,
)
