"""Gathers the commands, and turns a user's mistake into one line and an exit status.

Command modules import the heavy libraries inside their functions, so that `--help` stays quick.
"""

import sys
from typing import Annotated

import typer

from portrait_style.cli import evaluate, serve, stylize, synth, tools, train
from portrait_style.cli.startup import tune_process
from portrait_style.errors import PortraitStyleError, SettingError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"portrait-style {version('portrait-style')}")
        raise typer.Exit


@app.callback()
def describe(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Name the release.")] = False,
) -> None:
    """Turn a portrait photo into art."""


for command in (stylize.stylize, tools.demo, tools.styles, tools.parse, tools.save_style, tools.import_anigan):
    app.command()(command)
app.command()(serve.serve)
app.command(context_settings=synth.CONTEXT_SETTINGS)(synth.synth)
app.command()(evaluate.evaluate)
app.add_typer(evaluate.study, name="study")
app.add_typer(train.app, name="train")


def main() -> None:
    tune_process()
    try:
        app(prog_name="portrait-style")
    except PortraitStyleError as error:
        print(f"portrait-style: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SettingError) else 1)
