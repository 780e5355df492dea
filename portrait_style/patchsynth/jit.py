"""How every kernel is compiled: on first use, free of the GIL, and cached where a folder is writable."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numba.extending
from numba.core import config

# Callers leave out an intrinsic's first parameter, which Numba's own type hints do not allow for.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Numba's cache does not tell checked code from unchecked, so a checked run must neither read nor fill it.
    if not getattr(config, "BOUNDSCHECK", None):
        with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
            compiled.enable_caching()
    return compiled
