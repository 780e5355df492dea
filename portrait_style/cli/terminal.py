"""What the commands say on stderr. stdout carries results only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(line: str) -> None:
    print(line, file=sys.stderr)


def load_synthesizer() -> None:
    from portrait_style.patchsynth import load_kernels

    load_kernels(lambda: say("Compiling the synthesizer. This takes a few seconds, on the first run only."))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None]]:
    """A callback that takes the share done. The bar shows in a terminal only, and clears itself."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=1)
        yield lambda share: bar.update(task, completed=share)
