"""Fresh commands, from a JPEG file to a PNG file."""

from timing import COMMAND, report, timed_program

from sections.inputs import ANIME_STYLE, Inputs


def commands(inputs: Inputs) -> None:
    photo, output = inputs.cut(), ("-o", inputs.scratch / "out.png", "--overwrite")
    painting = ("--style", inputs.artwork, *output)
    cache = {"NUMBA_CACHE_DIR": str(inputs.scratch / "kernels")}  # Empty at first.
    for job, repeats, words in (
        ("`--help`", 5, ["--help"]),
        ("exemplar, first run", 1, ["stylize", photo, *painting]),
        ("exemplar", 5, ["stylize", photo, *painting]),
        ("exemplar, 24 MP", 1, ["stylize", inputs.cut("24 MP"), *painting]),
        ("avatar", 3, ["stylize", photo, "--style", ANIME_STYLE, "--engine", "gan", *output]),
        ("parse", 3, ["parse", photo, *output]),
    ):
        report(job, "command", timed_program([*COMMAND, *words], inputs.count(repeats), **cache))
