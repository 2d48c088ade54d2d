"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels work in arrays that their callers allocate. That lets Numba leave out reference counting, which
# would otherwise be much of both the time to compile and the time to grow a small tree.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls, and caches it on disk."""
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compiles a function that only kernels call. It is cached as part of them."""
    return cast(Function, njit(**_OPTIONS, **_INNER)(function))


def inlined(function: Function) -> Function:
    """Compiles a tiny inner function into each of its callers, for the hottest loops."""
    return cast(Function, njit(forceinline=True, **_OPTIONS, **_INNER)(function))
