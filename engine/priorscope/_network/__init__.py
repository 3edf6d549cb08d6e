"""A network with one hidden layer: its weights' layout, its units and its outputs."""

from priorscope._network.activation import Activation, fill_slopes
from priorscope._network.jacobian import basis_at, output_jacobian
from priorscope._network.kernel import (
    Network,
    add_table,
    backward,
    forward,
    new_network,
    outputs_under,
    take_input_weights,
    tile_backward,
    update_basis,
)
from priorscope._network.layout import Block, Layout
from priorscope._network.region import Region, bounce, extent, extents
from priorscope._network.starts import scattered_weights
