"""A network: a body of hidden units, and a head that is linear in them."""

from priorscope._functions.network.activation import ACTIVATIONS, Activation, fill_slopes
from priorscope._functions.network.first_layer import FirstLayer
from priorscope._functions.network.jacobian import (
    basis_at,
    last_layer,
    layers_at,
    linearised_last_layer,
    output_jacobian,
)
from priorscope._functions.network.kernel import (
    Network,
    add_body_gradient,
    backward,
    body_size,
    forward,
    layer_count,
    new_network,
    outputs_under,
    take_body,
    take_weights,
    tile_backward,
    unit_count,
    unit_span,
    update_basis,
)
from priorscope._functions.network.layout import Block, Layout, slot_of
from priorscope._functions.network.propagation import Propagation, propagation
from priorscope._functions.network.region import Region, bounce, bound_of, extent, extents
from priorscope._functions.network.single import (
    SingleNetwork,
    new_single_network,
    single_backward,
    single_forward,
)
from priorscope._functions.network.starts import scattered_weights
