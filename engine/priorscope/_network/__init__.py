"""A network with one hidden layer: its weights' layout, its units and its outputs."""
