"""A server's budgets of memory, which come from the environment."""

import os

from priorscope._machine import available_memory
from priorscope._settings.fields import Number

VISITOR_VARIABLE, SERVER_VARIABLE = "PRIORSCOPE_VISITOR_MEMORY", "PRIORSCOPE_SERVER_MEMORY"
USUAL_VISITOR_MEGABYTES = 1024


def _bytes_allowed(variable: str, usual: float) -> float:
    text = os.environ.get(variable, "").strip()
    if not text:
        return usual
    field = Number(f"{variable}, in MB,", 1, 1e9)
    return 2**20 * (field.checked(float(text) if text.isdecimal() else text) or 0)


def visitor_limit() -> float:
    return _bytes_allowed(VISITOR_VARIABLE, USUAL_VISITOR_MEGABYTES * 2**20)


def server_limit() -> float:
    return _bytes_allowed(SERVER_VARIABLE, available_memory() / 2)
