"""`portrait-style evaluate` and `portrait-style study`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from portrait_style.cli.flags import from_flags, with_flags
from portrait_style.cli.terminal import load_synthesizer, say
from portrait_style.errors import needs_extra
from portrait_style.evaluation.plan import Plan

study = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run a blind study of an evaluation's outputs.")


@with_flags(Plan)
def evaluate(output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder.")], **given: Any) -> None:
    """Score the engines and other methods on the same photos. Run it again to resume."""
    plan = from_flags(Plan, given)
    with needs_extra("evaluating", "evaluate"):
        from portrait_style.evaluation import runner
    from portrait_style.evaluation.workspace import REPORT, RESULTS

    if plan.exemplars is not None:
        load_synthesizer()
    for note in runner.evaluate(plan, output, say)["notes"]:
        say(note)
    print(output / RESULTS, output / REPORT, sep="\n")


@study.command()
def make(
    evaluation: Annotated[Path, typer.Argument(help="The folder that `evaluate` wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for study.html and key.json.")],
    design: Annotated[str, typer.Option(help="pairs for A against B, or ratings from 0 to 5.")] = "pairs",
    engine: Annotated[str | None, typer.Option(help="exemplar or gan, if both were evaluated.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="A method to show. Repeatable. [all]")] = None,
    trials: Annotated[int, typer.Option(help="The most questions to ask.")] = 30,
    question: Annotated[str | None, typer.Option(help="Your own wording of the question.")] = None,
    seed: Annotated[int, typer.Option(help="Draws the trials.")] = 0,
    ties: Annotated[bool, typer.Option(help="Whether A against B may be answered 'About the same'.")] = True,
    checks: Annotated[int, typer.Option(help="Attention checks to add among the trials.")] = 3,
) -> None:
    """Write a page to send to participants, and the key to keep from them."""
    with needs_extra("a study", "evaluate"):
        from portrait_style.evaluation.study import make_study

    options: dict[str, Any] = {"design": design, "engine": engine, "trials": trials, "question": question, "seed": seed}
    print(make_study(evaluation, output, methods=method or (), ties=ties, checks=checks, say=say, **options))


@study.command()
def tally(
    key: Annotated[Path, typer.Argument(help="The study's key.json.")],
    answers: Annotated[list[Path], typer.Argument(help="Answer files, or folders of them.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with each participant's code and checks.")
    ] = False,
    missed_checks: Annotated[int, typer.Option(help="How many attention checks a participant may miss.")] = 0,
) -> None:
    """Count the answers that participants sent back."""
    with needs_extra("a study", "evaluate"):
        from portrait_style.evaluation import tally as counting
        from portrait_style.evaluation.statistics import describe

    counted = counting.tally(key, answers, missed_checks=missed_checks)
    if as_json:
        print(json.dumps(counted))
    else:
        form = ".0%" if counted["design"] == "pairs" else ".2f"
        print(f"participants: {counted['participants']}")
        for name, figure in counted["figures"].items():
            tied = f", ties: {counted['ties'][name]}" if counted["ties"] else ""
            print("{}: {} ({}{})".format(name, *describe(figure, form), tied))
    for person in counted["people"]:
        if not person["counted"]:
            missed = f"{person['checks_missed']} of {person['checks_answered']}"
            say(f"{person['file']}: left out: it missed {missed} attention checks")
        for file in person["other_visits"]:
            say(f"{file}: left out: {person['file']} has the same code, {person['code']!r}")
    for refusal in counted["refused"]:
        say(f"portrait-style: {refusal}")
    if counted["refused"]:
        raise typer.Exit(1)
