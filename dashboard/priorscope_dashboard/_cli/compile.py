"""Compile every prior, task and sampler now, so that nobody waits for it later."""

import argparse
import contextlib
import itertools
import os
import threading
import time
from typing import Any

import psutil

import priorscope
from priorscope._errors import PriorscopeError
from priorscope._registry import listed_in
from priorscope._settings import PRIOR_CARDS, SamplerSettings
from priorscope_dashboard._cli.output import tell

USAGE = ""
EXAMPLES = "priorscope compile"
_SECONDS_BETWEEN_LOOKS = 0.5
_ROWS = 24
# Whole numbers serve as classes, as amounts and as counts.
_TABLE = {"x": list(range(_ROWS)), "y": [(row * row + row // 5) % 3 for row in range(_ROWS)]}
_OTHER_KERNELS: list[dict[str, Any]] = [
    {"task": "regression", "residual": "varying"},
    {"task": "counts", "residual": "negative-binomial"},
    {"task": "regression", "residual": "varying", "sampler": "microcanonical"},
    {"activation": "relu"},
    {"hidden": 101},
    {"inference": "dropout"},
    {"inference": "mean-field", "task": "regression", "residual": "varying"},
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # `serve` gives its process id, so that this ends with it however it is stopped.
    parser.add_argument("--for-server", type=int, metavar="PID", help=argparse.SUPPRESS)


def _try_out(**options: Any) -> None:
    try:
        run = priorscope.start(_TABLE, paused=True, chains=2, warmup=0, **options)
    except PriorscopeError:  # the combination makes no sense
        return
    # A plug-in's fault is told to whoever uses that prior, and must not stop the others here.
    with contextlib.suppress(PriorscopeError):
        run.step()
        run.wait().summary()
    run.cancel()


def try_out_prior(prior: str, sampler: str = SamplerSettings.method) -> None:
    """This compiles its kernels, or loads them if they are in the cache."""
    for task, weight in itertools.product(listed_in("_likelihoods", "likelihoods"), (1, 0)):
        _try_out(prior=prior, task=task, sampler=sampler, data_weight=weight)


def _try_out_beliefs(prior: str) -> None:
    """Their kernels are shared by all networks, but the process and MacKay's prior have more."""
    beliefs = ["increasing"] if prior == "mackay" else ["increasing", "varies by 0.1"]
    for weight in 1, 0:
        _try_out(prior=prior, task="regression", beliefs=beliefs, data_weight=weight)


def _own_priors() -> list["priorscope.Prior"]:
    """One of each kind. Every user's prior of that kind shares its kernel."""

    def log_density(w: Any) -> Any:
        return -((w[0] ** 2).sum() + (w[1] ** 2).sum() + (w[2] ** 2).sum() + (w[3] ** 2).sum())

    return [
        priorscope.Prior("distributions", distributions={}),
        priorscope.Prior("function", log_density=log_density),
    ]


def _end_with(process_id: int) -> None:
    """Exit this process once that one has ended.

    Waiting for the end of a pipe would be simpler. But on Windows, loading NumPy's or SciPy's
    libraries hangs while another thread is reading standard input.
    """
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(process_id)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(0)


def _yield_to_the_server(process_id: int) -> None:
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    threading.Thread(target=_end_with, args=[process_id], daemon=True).start()


def run(arguments: argparse.Namespace) -> None:
    from priorscope._compiled import completion_mark

    if arguments.for_server:
        _yield_to_the_server(arguments.for_server)
    # The usual sampler goes first, and the priors that take longest go last.
    priors = sorted(PRIOR_CARDS, key=lambda name: getattr(PRIOR_CARDS[name], "is_costly", True))
    for sampler, prior in itertools.product(listed_in("_inference", "samplers"), priors):
        if sampler == SamplerSettings.method:
            tell(f"Compiling: {PRIOR_CARDS[prior].title}")
        try_out_prior(prior, sampler)
        if (sampler, prior) == (SamplerSettings.method, "gaussian"):
            _try_out_beliefs(prior)
    for options, weight in itertools.product(_OTHER_KERNELS, (1, 0)):
        _try_out(**{"prior": "gaussian", "data_weight": weight} | options)
    for own in _own_priors():
        _try_out(prior=own)
        _try_out(prior=own, inference="map")
    _try_out(prior=own, beliefs=["varies by 0.1"], task="regression")
    _try_out_beliefs("gp")
    _try_out_beliefs("mackay")
    priorscope.fit(_TABLE, task="regression", bound=1, max_iterations=1).report("sampler")
    priorscope.reproduce("figure-1")  # which is a maximum-likelihood fit
    with contextlib.suppress(OSError):
        completion_mark().touch()
    tell(f"Everything is compiled, in {completion_mark().parent}")
