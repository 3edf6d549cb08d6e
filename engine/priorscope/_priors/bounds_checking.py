"""Compile a user's function so that an index out of bounds raises, at any depth of its helpers.

numba's `boundscheck` covers one function alone, and a helper may already have been compiled without
it. So every compiled helper that the function can reach is replaced by a checked copy. The user's
own functions stay as they are.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import is_jitted

_KEPT_OPTIONS = ("error_model", "fastmath")  # which can change a helper's result


@contextmanager
def checking_all_bounds() -> Iterator[None]:
    """Check whatever is compiled meanwhile, such as a helper with `@register_jitable`."""
    with global_compiler_lock:  # so that no kernel is compiled under this setting
        users_setting = numba.config.BOUNDSCHECK
        numba.config.BOUNDSCHECK = 1
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK = users_setting


def checked_copy(function: Callable[..., Any]) -> Any:
    """A numba dispatcher for the function. Its `py_func` calls the checked helpers too."""
    plain: Any = getattr(function, "py_func", function)
    return _Copier().dispatcher(plain, {"error_model": "numpy"}, [])


def _names_in(code: CodeType) -> set[str]:
    """The global and attribute names that the code uses, in its inner functions too."""
    inner = [_names_in(constant) for constant in code.co_consts if inspect.iscode(constant)]
    return set(code.co_names).union(*inner)


class _Copier:
    """It copies each function once, so that recursion ends."""

    def __init__(self) -> None:
        self._copies: dict[FunctionType, Any] = {}

    def dispatcher(self, function: FunctionType, options: dict[str, Any], signatures: Any) -> Any:
        if function in self._copies:
            return self._copies[function]
        namespace = dict(function.__globals__)
        cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
        copy = FunctionType(
            function.__code__, namespace, function.__name__, function.__defaults__, cells
        )
        dispatcher = numba.njit(copy, boundscheck=True, **options)
        self._copies[function] = dispatcher
        names = _names_in(function.__code__)
        for name in names & namespace.keys():
            namespace[name] = self._checked(namespace[name], names)
        for cell in cells:
            cell.cell_contents = self._checked(cell.cell_contents, names)
        copy.__defaults__ = self._checked(function.__defaults__, names)
        for signature in signatures:
            dispatcher.compile(signature)
        dispatcher.disable_compile(bool(signatures))
        return dispatcher

    def _checked(self, value: Any, names: set[str]) -> Any:
        """The value, with checked copies of the helpers that these names can reach through it."""
        if is_jitted(value):
            options = {key: value.targetoptions.get(key) for key in _KEPT_OPTIONS}
            given = {key: option for key, option in options.items() if option is not None}
            declared = [] if value._can_compile else value.nopython_signatures
            return self.dispatcher(value.py_func, given | {"locals": value.locals}, declared)
        if isinstance(value, ModuleType):
            return self._checked_module(value, names)
        if isinstance(value, tuple):
            members = [self._checked(member, names) for member in value]
            return getattr(type(value), "_make", tuple)(members)
        return value

    def _checked_module(self, module: ModuleType, names: set[str]) -> ModuleType:
        """The module itself, unless it holds a helper. numba knows NumPy and math by identity."""
        changes = {}
        for name in names & vars(module).keys():
            member = vars(module)[name]
            if is_jitted(member) or isinstance(member, ModuleType):
                checked = self._checked(member, names - {name})
                if checked is not member:
                    changes[name] = checked
        if not changes:
            return module
        copy = ModuleType(module.__name__)
        vars(copy).update(vars(module) | changes)
        return copy
