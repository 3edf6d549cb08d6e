"""Put labels in the order that their file or frame declares, where it declares one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from priorscope._data.input_coding import InputCoding

Orders = Mapping[str, Sequence[str]]  # the labels of each column that has an order


def as_declared(labels: Sequence[str], order: Sequence[str]) -> tuple[str, ...]:
    """Labels that have no place in the order keep the one that they have."""
    places = {label: place for place, label in enumerate(order)}
    return tuple(sorted(labels, key=lambda label: places.get(label, len(places))))


def with_ordered_levels(coding: InputCoding, orders: Orders) -> InputCoding:
    """The first level in an input's order becomes its baseline."""
    columns = tuple(
        (name, as_declared(levels, orders.get(name, ()))) for name, levels in coding.columns
    )
    return replace(coding, columns=columns)
