"""How outcomes arise from a network's outputs. One file for each task."""
