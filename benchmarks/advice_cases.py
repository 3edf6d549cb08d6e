"""Runs that are slow to converge, or that never do, for benchmarks/advice.py."""

from typing import Any

SEPAL = {"inputs": "sepal_length"}
HARD_RUNS: list[tuple[str, dict[str, Any]]] = [
    ("iris", SEPAL | {"prior": "reference"}),
    ("iris", SEPAL | {"prior": "jeffreys", "bound": 100}),
    ("iris", {"prior": "independence-jeffreys", "bound": 30}),
    ("iris", {"prior": "gp"}),
    ("iris", {"prior": "flat", "activation": "relu"}),
    ("liver", {"prior": "independence-jeffreys", "hidden": 3}),
    ("pima", {"prior": "jeffreys", "hidden": 3}),
    ("pima", {"prior": "flat", "hidden": 4}),
    ("motorcycle", {"prior": "jeffreys", "hidden": 4}),
    ("motorcycle", {"prior": "flat", "activation": "relu"}),
    ("motorcycle", {"prior": "ard", "hidden": 5, "residual": "varying"}),
    ("robot-arm", {"prior": "flat", "hidden": 4}),
    ("robot-arm", {"prior": "ard", "hidden": 8}),
    ("robot-arm", {"prior": "gaussian", "hidden": 4}),
    ("robot-arm-6", {"prior": "ard", "hidden": 8}),
    ("robot-arm-6", {"prior": "horseshoe", "hidden": 4}),
    ("concrete", {"prior": "flat"}),
    ("concrete", {"prior": "gaussian", "hidden": 4}),
    ("concrete", {"prior": "ard", "hidden": 8}),
    ("concrete", {}),
]
