"""Array types and helpers that every numerical stage shares."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])


class ReadOnlyArrays:
    """Base for frozen dataclasses, whose array fields would otherwise stay writable."""

    def __post_init__(self) -> None:
        for field in fields(cast(Any, self)):
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                view = value.view()
                view.flags.writeable = False
                object.__setattr__(self, field.name, view)


def on_one_thread(work: Callable[[], Any]) -> Any:
    """For other processes: linear algebra on more threads would round differently."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(limits=1, user_api="blas")
    return work()


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, releasing the GIL so that tasks on threads use every core.

    Keep kernels that call each other in one file: the cache misses edits to a callee elsewhere.
    """
    from numba import njit

    def compile_kernel(function: Function) -> Function:
        try:
            return cast(Function, njit(nogil=True, cache=True, **options)(function))
        except RuntimeError:  # a read-only install with no writable home has nowhere to cache
            return cast(Function, njit(nogil=True, **options)(function))

    return compile_kernel
