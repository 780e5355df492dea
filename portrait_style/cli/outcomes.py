"""Tells what became of each photo or video."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from portrait_style.cli.terminal import say
from portrait_style.errors import MEMORY_ADVICE, InputError, PortraitStyleError, SettingError, is_out_of_memory
from portrait_style.outcome import Outcome


def report_one(run: Callable[[], Outcome], source: Path, style: str, as_json: bool) -> None:
    """Runs a command's only job. If that fails, so does the command."""
    try:
        outcome = run()
    except SettingError:
        raise
    except PortraitStyleError as error:
        outcome = Outcome(source, None, style, error=error)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        outcome = Outcome(source, None, style, error=InputError(f"{source}: {MEMORY_ADVICE}"))
    report(outcome, [style], as_json, set())
    if outcome.error is not None:
        raise typer.Exit(1)


def report(outcome: Outcome, styles: list[str], as_json: bool, said: set[str]) -> None:
    """`said` holds the notes so far: one about the style would come with every photo."""
    for note in outcome.notes:
        if note not in said:
            said.add(note)
            say(note)
    if outcome.error is not None:
        say(f"portrait-style: {outcome.error}")
    elif outcome.style not in styles and any(map(os.path.isdir, styles)):
        say(f"{outcome.input}: painted after {outcome.style}")
    if as_json:
        print(outcome.as_json(), flush=True)
    elif outcome.output is not None:
        # A name that is not valid text must not end the run.
        print(os.fsencode(outcome.output).decode(sys.stdout.encoding, "backslashreplace"), flush=True)
