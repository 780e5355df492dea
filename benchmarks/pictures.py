"""Whether the pictures got better: figures for random pairs, and blind sheets for the count of keepable pictures.

python benchmarks/pictures.py run --photos PHOTOS... --styles STYLES... [--against CHECKOUT] [-o FOLDER]
python benchmarks/pictures.py tally FOLDER
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from judging.sheets import Item, write_sheets
from judging.tally import tally
from judging.versions import Version

import portrait_style as ps
from portrait_style.evaluation.instruments import Instruments
from portrait_style.evaluation.kinds import KINDS, TrackKind, measures_of
from portrait_style.evaluation.outputs import OutputScorer
from portrait_style.evaluation.report import COLUMNS
from portrait_style.evaluation.samples import Pair, Sample
from portrait_style.evaluation.sampling import Pool, Sampler, draw_pairs, likeness_pairs, people_needed, picture_names
from portrait_style.evaluation.statistics import Estimate, describe
from portrait_style.evaluation.summary import summarise
from portrait_style.evaluation.workspace import Workspace, write_document
from portrait_style.parsing.geometry import resized

CHECKOUT = Path(__file__).parents[1]
MEASURES, COSTLY_MEASURES = ("sitter", "avatar-likeness", "following"), ("likeness", "style")


def pool_of(sources: list[str]) -> Pool:
    """From folders, files and built-in styles' names."""
    builtins, pictures = ps.builtin_styles(), {}
    for source in sources:
        path = Path(source)
        if source in builtins:
            pictures[builtins[source].path] = source
        elif path.is_file():
            pictures[path] = f"{path.absolute().parent.name}/{path.name}"
        else:
            pictures |= {file: f"{path.name}/{name}" for file, name in picture_names(path).items()}
    return Pool(sources[0], pictures)


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def own_pairs(version: Version, pairs: list[Pair], sampler: Sampler, kind: TrackKind) -> list[Pair]:
    """With the artworks that this version paints from, as a built-in one may have been redrawn."""
    own: dict[Sample, Sample] = {}
    for style in dict.fromkeys(pair.style for pair in pairs):
        file = version.style_file(style)
        same = file.read_bytes() == style.path.read_bytes()
        own[style] = style if same else sampler.styles(Pool(str(file), {file: style.name}), kind, 1)[0]
    return [Pair(pair.photo, own[pair.style]) for pair in pairs]


def score(
    version: Version, pairs: list[Pair], compared: list[Pair], kind: TrackKind, scorer: OutputScorer, measures: set[str]
) -> dict[str, Any]:
    """`compared` are the pairs for avatar likeness."""
    outputs = {
        pair: resized(rgb, *pair.photo.views[kind.engine].rgb.shape[1::-1])
        for pair, rgb in version.paint(pairs).items()
    }
    rows = {pair: scorer.row(pair, rgb) for pair, rgb in outputs.items()}
    if "following" in measures:
        scorer.add_following(rows, list(outputs.values()))
    figures = summarise(list(rows.values()), None)["figures"]
    if len(avatars := version.paint(compared, size=kind.size)) > 1:
        figures["avatar_likeness"] = scorer.avatar_likeness(avatars)
    return {"figures": figures, "rows": list(rows.values())}


def print_table(figures: dict[str, dict[str, Estimate]]) -> None:
    lines = [["", *figures]]
    for name, (heading, form) in COLUMNS.items():
        cells = ["{} ({})".format(*describe(one[name], form)) if name in one else "–" for one in figures.values()]
        if set(cells) != {"–"}:
            lines.append([heading, *cells])
    for heading, *cells in lines:
        print(f"{heading:26}{''.join(f'{cell:36}' for cell in cells)}".rstrip())


def run(given: argparse.Namespace) -> None:
    if given.output and os.path.lexists(given.output):
        raise ps.OutputError(f"{given.output}: exists, and answers may depend on it; choose another folder")
    kind, ours = KINDS[given.engine], {"engine": given.engine} | dict(given.set)
    settings = ps.Settings().replace(**ours)
    cache = Workspace(given.cache.absolute(), [])
    versions = [Version("this", CHECKOUT, ours, cache)]
    if given.against:
        versions.append(Version("other", given.against, {"engine": given.engine} | dict(given.set_other), cache))
    # The measures know where the face lies only in the engine's default frame.
    frames = {version.settings.get("frame", settings.kind.frame) for version in versions}
    wanted = MEASURES + COSTLY_MEASURES * given.likeness if frames == {settings.kind.frame} else ()
    measures = measures_of(kind, wanted)

    notes: list[str] = []
    sampler = Sampler(ps.Settings(seed=given.seed), notes)
    photos = sampler.photos(pool_of(given.photos), given.pairs, people_needed(measures), given.max_size)
    styles = sampler.styles(pool_of(given.styles), kind, given.pairs)
    drawn = [Pair(*both) for both in draw_pairs(photos, styles, given.pairs)]
    compared = likeness_pairs(photos, styles[0]) if "avatar-likeness" in measures else []
    for note in notes:
        print(note, file=sys.stderr)

    cache.open()
    scorer = OutputScorer(kind, measures, Instruments(cache), photos)
    scores, items = {}, []
    for version in versions:
        pairs = own_pairs(version, drawn, sampler, kind)
        about = {"checkout": str(version.checkout), "digest": version.digest, "settings": version.settings}
        scores[version.name] = about | score(version, pairs, compared, kind, scorer, measures)
        results = version.paint(pairs[: given.shown])
        for pair in pairs[: given.shown]:
            about = {"version": version.name, "photo": pair.photo.name, "style": pair.style.name}
            items.append(Item(about, pair.photo.portrait.rgb, pair.style.portrait.rgb, results.get(pair)))
    print(f"{len(drawn)} pairs, seed {given.seed}")
    print_table({name: one["figures"] for name, one in scores.items()})
    if given.output:
        write_sheets(items, given.output, {"seed": given.seed, "versions": list(scores)})
        write_document(given.output / "figures.json", "picture figures", {"seed": given.seed, "versions": scores})
        print(f"Give the judge {given.output / 'sheets'}, and nothing else.")


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    add = (running := commands.add_parser("run", help="paint, measure, and write sheets")).add_argument
    add("--photos", nargs="+", required=True, help="folders or files")
    add("--styles", nargs="+", required=True, help="folders, files or built-in names")
    add("--engine", choices=KINDS, default=ps.Settings().engine)
    add("--against", type=Path, help="another checkout, to paint the same pairs")
    add("--set", type=setting, action="append", default=[], metavar="NAME=VALUE", help="a setting of this checkout")
    add("--set-other", type=setting, action="append", default=[], metavar="NAME=VALUE", help="and of the other")
    add("--pairs", type=count, default=60)
    add("--shown", type=count, default=30, help="how many of the pairs go on the sheets")
    add("--seed", type=int, default=0, help="draws the pairs; take a new one for each judging")
    add("--max-size", type=count, default=640, help="photos are shrunk to this longer side")
    add("--likeness", action="store_true", help="also rank-1 and style gain, which take longer")
    add("--cache", type=Path, default=Path.home() / ".cache/portrait-style/pictures", help="safe to delete")
    add("-o", "--output", type=Path, help="a new folder for the sheets, their key and each picture's figures")
    running.set_defaults(command=run)
    counting = commands.add_parser("tally", help="count the answers in FOLDER/sheets/answers.txt")
    counting.add_argument("folder", type=Path)
    counting.set_defaults(
        command=lambda given: print(tally(given.folder / "key.json", given.folder / "sheets/answers.txt"))
    )
    given = parser.parse_args(arguments)
    try:
        given.command(given)
    except ps.PortraitStyleError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
