"""Gathers the commands, and turns a user's mistake into one line and an exit status.

Command modules import the heavy libraries inside their functions, so that `--help` stays quick.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from portrait_style.cli.startup import tune_process
from portrait_style.cli.stylize import stylize
from portrait_style.errors import (
    MEMORY_ADVICE,
    OutputError,
    PortraitStyleError,
    SettingError,
    is_out_of_memory,
    one_line,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"portrait-style {version('portrait-style')}")
        raise typer.Exit


def describe(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Name the release.")] = False,
) -> None:
    """Turn a portrait photo into art."""


def _build_app(only_stylize: bool) -> typer.Typer:
    """Typer makes a validator for every flag of every command that it is given, whichever one is run."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(describe)
    app.command()(stylize)
    if only_stylize:
        return app

    from portrait_style.cli import evaluate, propagate, serve, synth, tools, train

    for command in (propagate.propagate, tools.demo, tools.styles):
        app.command()(command)
    app.command(cls=tools.WithRegionColours)(tools.parse)
    app.command()(tools.save_style)
    app.command()(tools.import_anigan)
    app.command()(serve.serve)
    app.command(context_settings=synth.CONTEXT_SETTINGS)(synth.synth)
    app.command()(evaluate.evaluate)
    app.add_typer(evaluate.study, name="study")
    app.add_typer(train.app, name="train")
    return app


def main() -> None:
    tune_process()
    app = _build_app(only_stylize=sys.argv[1:2] == ["stylize"])
    try:
        with _flushing_results():
            app(prog_name="portrait-style")
    except PortraitStyleError as error:
        _fail(str(error), 2 if isinstance(error, SettingError) else 1)
    except Exception as error:
        if is_out_of_memory(error):
            _fail(MEMORY_ADVICE)
        if isinstance(error, OSError):  # The machine's trouble, such as a full disk under a library, and no bug.
            _fail(one_line(error))
        raise


@contextmanager
def _flushing_results() -> Iterator[None]:
    try:
        yield
    finally:
        try:
            print(end="", flush=True)
        except OSError as error:
            # Otherwise the interpreter's exit would try again, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise OutputError(f"standard output: cannot be written: {error.strerror}") from error


def _fail(message: str, status: int = 1) -> NoReturn:
    print(f"portrait-style: {message}", file=sys.stderr)
    sys.exit(status)
