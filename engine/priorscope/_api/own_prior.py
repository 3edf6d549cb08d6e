"""The public way to define a prior."""

import hashlib
import inspect
import os
import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._priors import (
    PRIORS,
    WEIGHT_SLOTS,
    OwnDistributions,
    OwnFunction,
    OwnPrior,
    compiled,
    tabulated,
)
from priorscope._settings import OWN_NAME

_LONGEST_DESCRIPTION = 300


class Prior:
    """A prior of your own on a network's weights. Give it, or its name, wherever a prior goes.

    Give either `distributions` or `log_density`. Both apply on the standardised scale.

    Args:
        name: Up to 40 small letters, digits and hyphens. A later prior of that name replaces it.
        distributions: A continuous SciPy distribution for any of "input_weights",
            "hidden_biases", "hidden_weights", "output_weights" and "output_biases". In place of
            one, a function may make it from the number of inputs or units that feed the slot.
            Slots that are left out are as under the Gaussian prior.
        log_density: A function that numba can compile, from the weights `w` to their log
            density, up to a constant. `w.input_weights` is (units, inputs), `w.hidden_biases`
            (units,), `w.output_weights` (units, outputs) and `w.output_biases` (outputs,). With
            no units, `w.input_weights` is (outputs, inputs). Hidden layers after the first have
            `w.hidden_weights`, as (layers − 1, units fed, units), and `w.later_biases`, as
            (layers − 1, units).
        description: A sentence for its card on the page.
    """

    __module__ = "priorscope"

    def __init__(
        self,
        name: str,
        *,
        distributions: Mapping[str, Any] | None = None,
        log_density: Callable[[Any], float] | None = None,
        description: str = "",
    ) -> None:
        _require_sound(name, distributions, log_density)
        self._name, self._description = name, str(description)[:_LONGEST_DESCRIPTION]
        self._distributions, self._log_density = dict(distributions or {}), log_density
        parts = _sources(log_density, set()) if log_density else _quantiles(self._distributions)
        self._key = f"{name}_{hashlib.sha256(b''.join(parts)).hexdigest()[:8]}"
        PRIORS.add(self._key, self._as_class())
        PRIORS.give_name(name, self._key)

    @property
    def name(self) -> str:
        """What the page calls it, and what `prior` and `priors` take."""
        return self._name

    def _as_class(self) -> type[OwnPrior]:
        card: dict[str, Any] = {"definition": self}
        if self._description:
            card["meaning"] = self._description
        if function := self._log_density:
            card |= {"function": function, "machine_code": compiled(function)}
            return OwnFunction.subclass(self._name, **card)
        return OwnDistributions.subclass(self._name, distributions=self._distributions, **card)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cannot import a notebook or a plug-in, so the code itself goes along."""
        return _defined_again, (self._key, cloudpickle.dumps(vars(self)))

    def __repr__(self) -> str:
        return f"<Prior {self._name!r}>"


def _defined_again(key: str, pickled: bytes) -> object:
    if PRIORS[key].definition is None:
        prior = Prior.__new__(Prior)
        vars(prior).update(cloudpickle.loads(pickled))
        PRIORS.add(key, prior._as_class())
        if PRIORS.key_of(prior.name) == prior.name:  # an old pickle must not undo an edit
            PRIORS.give_name(prior.name, key)
    return PRIORS[key].definition


def _require_sound(name: Any, distributions: Any, log_density: Any) -> None:
    if not (isinstance(name, str) and OWN_NAME.fullmatch(name)):
        raise PriorscopeError(
            f"{quoted(name)} cannot name a prior. Use up to 40 small letters, digits and hyphens, "
            "with a letter first."
        )
    if PRIORS.is_built_in(name):
        raise PriorscopeError(f"There is a built-in prior {quoted(name)}. Choose another name.")
    if (distributions is None) == (log_density is None):
        raise PriorscopeError("Give a prior either distributions or a log_density, and not both.")
    if log_density is not None and not inspect.isfunction(inspect.unwrap(log_density)):
        raise PriorscopeError(f"The log density must be a function, not {quoted(log_density)}.")
    if distributions is not None and not isinstance(distributions, Mapping):
        raise PriorscopeError('Give distributions by slot, as in {"input_weights": stats.t(3)}.')
    for slot in distributions or ():
        if slot not in WEIGHT_SLOTS:
            raise unknown("slot", slot, WEIGHT_SLOTS)


def _quantiles(distributions: Mapping[str, Any]) -> Iterator[bytes]:
    """Rounded, so that other machines agree. Working them out also checks each distribution."""
    for slot in WEIGHT_SLOTS:
        if slot == "hidden_weights" and slot not in distributions:
            continue  # links and saved runs hold fingerprints that were made without this slot
        for sources in 2, 7:
            quantiles = tabulated(distributions, slot, sources).quantiles
            yield " ".join(f"{each:.6g}" for each in quantiles[2001:-2001:97]).encode()


def _sources(value: Any, seen: set[int]) -> Iterator[bytes]:
    """A function's code and the outside values that it uses, which compiling freezes."""
    value = getattr(value, "py_func", value)
    if not inspect.isfunction(value):
        is_data = isinstance(value, int | float | str | tuple | np.generic | np.ndarray)
        yield (
            value.tobytes()
            if isinstance(value, np.ndarray)
            else repr(value).encode()
            if is_data
            else b""
        )
    elif id(value) not in seen:
        seen.add(id(value))
        try:
            yield inspect.getsource(value).encode()
        except OSError:  # typed at a prompt
            yield value.__code__.co_code + repr(value.__code__.co_consts).encode()
        used = inspect.getclosurevars(value)
        for _, each in sorted({**used.globals, **used.nonlocals, "": value.__defaults__}.items()):
            yield from _sources(each, seen)


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file that defines priors, as `--plugin` does. Give only a file that you trust.

    Args:
        path: The file, which calls `Prior` for each.
    """
    file, before = Path(path).expanduser(), {key: PRIORS[key] for key in PRIORS}
    try:
        runpy.run_path(str(file))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", at line {each.lineno}" for each in frames if each.filename == str(file)]
        cause = error if isinstance(error, PriorscopeError) else f"{type(error).__name__}: {error}"
        where = f"{quoted(file.name)}{''.join(lines[-1:])}"
        raise PriorscopeError(f"Cannot load the plug-in {where}. {cause}") from None
    if before == {key: PRIORS[key] for key in PRIORS}:
        raise PriorscopeError(
            f"The plug-in {quoted(file.name)} defines no prior. It should call priorscope.Prior."
        )
