"""A network: a body of hidden units, and a head that is linear in them."""

from priorscope._functions.network.activation import ACTIVATIONS, Activation, fill_slopes
from priorscope._functions.network.first_layer import FirstLayer
from priorscope._functions.network.jacobian import basis_at, output_jacobian
from priorscope._functions.network.kernel import (
    Network,
    add_body_gradient,
    backward,
    body_size,
    forward,
    new_network,
    outputs_under,
    take_input_weights,
    tile_backward,
    unit_count,
    unit_span,
    update_basis,
)
from priorscope._functions.network.layout import Block, Layout
from priorscope._functions.network.region import Region, bounce, bound_of, extent, extents
from priorscope._functions.network.starts import scattered_weights
