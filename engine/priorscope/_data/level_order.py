"""Put labels in the order that their file or frame declares, where it declares one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from priorscope._arrays import Floats
from priorscope._data.input_coding import InputCoding

Orders = Mapping[str, Sequence[str]]  # the labels of each column that has an order


def _as_declared(labels: Sequence[str], order: Sequence[str]) -> tuple[str, ...]:
    """Labels that have no place in the order keep the one that they have."""
    places = {label: place for place, label in enumerate(order)}
    return tuple(sorted(labels, key=lambda label: places.get(label, len(places))))


def with_ordered_levels(coding: InputCoding, orders: Orders) -> InputCoding:
    """The first level in an input's order becomes its baseline."""
    columns = tuple(
        (name, _as_declared(levels, orders.get(name, ()))) for name, levels in coding.columns
    )
    return replace(coding, columns=columns)


def with_ordered_classes(
    classes: tuple[str, ...], indicators: Floats, order: Sequence[str]
) -> tuple[tuple[str, ...], Floats]:
    """The classes' names, and their indicators as (rows, classes), both in that order."""
    ordered = _as_declared(classes, order)
    return ordered, indicators.take([classes.index(name) for name in ordered], axis=1)
