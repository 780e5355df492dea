"""Starts a command quickly. Loading takes longer than painting one photo, so the cores share that too."""

import atexit
import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from portrait_style.cli.terminal import load_synthesizer
from portrait_style.settings import Settings

if TYPE_CHECKING:
    from portrait_style.images import Picture
    from portrait_style.result import Result


def tune_process() -> None:
    """What a library may not do to its host, but a command may do to itself."""
    # torch's idle threads spin by default. Beside one other busy program, that makes a step twenty times as slow.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # NumPy's and SciPy's spin for 2ⁿ cycles, by default for 0.1 s after loading, when every core is wanted.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Otherwise the interpreter's exit searches everything that was imported for garbage, several times.
    atexit.register(gc.freeze)


def load_kernels_for(settings: Settings) -> None:
    if settings.synthesizes:
        load_synthesizer()


def render_from_cold(photo: "Picture", style: str, settings: Settings, **options: Any) -> "Result":
    """`Stylizer.render`, in a process that has loaded neither networks nor kernels."""
    from concurrent.futures import ThreadPoolExecutor

    with _without_collections(), ThreadPoolExecutor(1) as pool:
        from portrait_style.stylizer import Stylizer

        _load_libraries(settings)
        stylizer = Stylizer(style, **settings.changed())
        # Parsing and guides need no kernel. Should the loading fail, the painting meets the same error.
        pool.submit(load_kernels_for, settings)
        return stylizer.render(photo, **options)


@contextmanager
def _without_collections() -> Iterator[None]:
    """Imports make many objects and no garbage, so collecting meanwhile only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Or the next collection would go through them all.
        gc.enable()


def _load_libraries(settings: Settings) -> None:
    """Import the synthesizer and open the shipped networks side by side. ONNX Runtime lets go of the GIL for that."""
    from portrait_style.runtime import load_network
    from portrait_style.threads import Workers

    models = ["detector", "landmarks", "parser"]
    if settings.kind.network and settings.weights is None:
        models.append(settings.kind.network)
    if settings.networks is not None:  # A user's own are opened when they are needed.
        models = []
    tasks: list[Callable[[], object]] = [
        partial(load_network, model, threads=settings.threads, device=settings.device) for model in models
    ]
    if settings.synthesizes:
        tasks.insert(0, partial(import_module, "portrait_style.patchsynth"))
    with Workers(settings.threads) as workers:
        workers.map(lambda task: task(), tasks)
