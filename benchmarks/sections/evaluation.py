"""A small evaluation of both engines with every measure. The measures' weights should be in the cache already."""

from timing import COMMAND, report, timed_program

from sections.inputs import Inputs

PAIRS = 4


def evaluation(inputs: Inputs) -> None:
    folders = ["--photos", inputs.portraits(PAIRS), "--exemplars", inputs.artworks(), "--references", inputs.anime()]
    words = [*COMMAND, "evaluate", *folders, "--costly-pairs", 1, "-o", inputs.scratch / "evaluation"]
    job = f"evaluation, {PAIRS} pairs for each engine"
    report(job, "command", timed_program(words))
    report(f"{job}, all done already", "command", timed_program(words))
