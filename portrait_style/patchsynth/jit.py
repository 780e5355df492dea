"""How every kernel is compiled: on first use, free of the GIL, and cached where that works."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numba.extending
from numba.core import caching, config
from numba.core.runtime import rtsys

from portrait_style.errors import SettingError
from portrait_style.files import try_writing_in

# Callers leave out an intrinsic's first parameter, which Numba's own type hints do not allow for.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic
# For a part of a kernel, in the same file: it is compiled and cached with its caller.
helper: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.register_jitable(error_model="numpy")


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    if getattr(config, "DISABLE_JIT", None):
        return _refuse_to_interpret
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    # Numba's cache does not tell checked code from unchecked, so a checked run must neither read nor fill it.
    if not getattr(config, "BOUNDSCHECK", None):
        with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
            compiled._cache = _ForgivingCache(function)
    return compiled


def _refuse_to_interpret(*_: Any) -> None:
    raise SettingError("NUMBA_DISABLE_JIT is set, but the synthesizer runs only when compiled; unset it")


def _ensure_cache_path(locator: Any) -> None:
    folder = Path(locator.get_cache_path())
    folder.mkdir(parents=True, exist_ok=True)
    try_writing_in(folder)


class _CacheFolders(caching.CompileResultCacheImpl):
    """Numba's own choice of folders, each tried in a way that cannot hang."""

    _locator_classes: list[Any] = [  # noqa: RUF012
        type(locator.__name__, (locator,), {"ensure_cache_path": _ensure_cache_path})
        for locator in caching.CompileResultCacheImpl._locator_classes
    ]


class _ForgivingCache(caching.FunctionCache):
    """A damaged file or a full disk costs a compilation, and not the run."""

    _impl_class = _CacheFolders

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba's own method first imports all that its compiler knows, and SciPy. Compiled code needs only this.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise nearly anything.
            self._drop_index()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self._drop_index()  # It is written first, and might now point to an earlier version's code.

    def _drop_index(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()
