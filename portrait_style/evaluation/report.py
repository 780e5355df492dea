"""The results as one page of contact sheets, tables and plots."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from portrait_style.evaluation.kinds import KINDS
from portrait_style.evaluation.pages import embedded, render_page
from portrait_style.evaluation.places import shown_pictures
from portrait_style.evaluation.plots import likeness_against_style, time_per_stage
from portrait_style.evaluation.skin_tone import TONES
from portrait_style.evaluation.statistics import describe
from portrait_style.evaluation.summary import Figures

SHEET_ROWS = 12
SHEET_SIDE = 384
# Each figure's heading and format.
COLUMNS = {
    "rank1": ("rank-1 ↑", ".0%"),
    "distance": ("face distance ↓", ".3f"),
    "style_gain": ("style gain ↑", ".3f"),
    "cheek_following": ("skin ↑", ".2f"),
    "hair_following": ("hair ↑", ".2f"),
    "dark_drift": ("drift of dark skin, L*", "+.1f"),
    "beard_kept": ("beards kept ↑", ".0%"),
    "lips_kept": ("lips kept ↑", ".0%"),
    "leak": ("leaks ↓", ".0%"),
    "worst_leak": ("leaks, worst artwork ↓", ".0%"),
    "avatar_likeness": ("avatar likeness ↑", ".0%"),
    "fid": ("FID ↓", ".1f"),
    "kid": ("KID ↓", ".4f"),
    "diversity": ("diversity ↑", ".3f"),
    "reference_following": ("reference following ↑", ".2f"),
    "content_following": ("content following ↑", ".2f"),
    "skin_following": ("skin following ↑", ".2f"),
    "drift": ("lightness drift, L*", "+.1f"),
    "energy": ("patch energy ↓", ".1f"),
    "wall": ("wall time, s", ".3f"),
    "cpu": ("CPU time, s", ".3f"),
    "memory": ("peak memory, MB", ".0f"),
}


class Scores(NamedTuple):
    figures: Figures
    by_tone: dict[str, Figures]


class Line(NamedTuple):
    method: str
    tone: str | None  # None for all photos.
    cells: list[tuple[str, str]]  # Each is a value, and its interval with its count.


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    headings: list[str]
    lines: list[Line]


def render_report(results: dict[str, Any], folder: Path) -> bytes:
    sections = [
        {
            "title": KINDS[engine].title,
            "pairs": len(track["pairs"]),
            "tones": _photos_by_tone(track),
            "tables": [table for table in _tables(track, results) if table.lines],
            "plots": {
                "Likeness against style": likeness_against_style(track["methods"]),
                "Time per stage": time_per_stage(track["methods"]),
            },
            "methods": track["methods"],
            "sheet": _sheet(track, folder),
        }
        for engine, track in results["engines"].items()
    ]
    return render_page("report.html", sections=sections, results=results)


def _tables(track: dict[str, Any], results: dict[str, Any]) -> list[Table]:
    methods, weights = track["methods"], results["weights"]
    figures = {name: Scores(method["figures"], method["by_tone"]) for name, method in methods.items()}

    def labelled(**measures: str) -> str:
        return " ".join(f"{title}: {weights[measure]}." for measure, title in measures.items() if measure in weights)

    likeness = labelled(likeness=f"Likeness, among {results['gallery']} people", style="Style gain")
    yardsticks = {
        f"{name} (yardstick, against {one['against']})": Scores(one["figures"], one.get("by_tone", {}))
        for name, one in track.get("yardsticks", {}).items()
    }
    changes = {name: Scores(one["against_first"], one["against_first_by_tone"]) for name, one in methods.items()}
    stages = {name: Scores(method["stages"], {}) for name, method in methods.items()}
    stage_columns = {stage: (stage, ".3f") for method in methods.values() for stage in method["stages"]}
    return [
        _table("Likeness and style", likeness, figures, _columns("rank1", "distance", "style_gain")),
        _table(
            "Still the sitter",
            "Skin and hair are correlations of L* with the photos. Each n counts the pairs that show the thing.",
            figures,
            _columns(
                "cheek_following", "hair_following", "dark_drift", "beard_kept", "lips_kept", "leak", "worst_leak"
            ),
        ),
        _table(
            "Avatar likeness",
            f"{labelled(**{'avatar-likeness': 'Features'})} A photo filter scores 100%, so read it beside KID.",
            figures,
            _columns("avatar_likeness"),
        ),
        _table(
            "Distance from real anime",
            f"{labelled(fid='Features')} {_about_real_anime(track.get('real_anime'))}",
            figures | yardsticks,
            _columns("fid", "kid"),
        ),
        _table(
            "Diversity and following",
            f"{labelled(diversity='Diversity')} Following is 0.5 by chance.",
            figures,
            _columns("diversity", "reference_following", "content_following"),
        ),
        _table(
            f"Change from {next(iter(methods))}",
            "On the same pairs, under the weights named above. Where an interval holds 0, no difference has shown.",
            changes,
            {key: (COLUMNS[key][0], "+.3f") for key in ("distance", "style_gain", "diversity")},
        ),
        _table(
            "Skin",
            "Cheek lightness of the output against the photo's.",
            figures,
            _columns("skin_following", "drift"),
        ),
        _table(
            "Patch energy",
            "Under each method's own guides and weights, so it compares only methods that share them.",
            figures,
            _columns("energy"),
        ),
        _table(
            "Time and memory",
            "Warm medians from pixels to picture, at the engine's default size. Memory is that of a new process.",
            figures,
            _columns("wall", "cpu", "memory"),
        ),
        _table("Seconds per stage", "", stages, stage_columns),
    ]


def _about_real_anime(real: dict[str, Any] | None) -> str:
    if real is None:
        return ""
    overlap = "" if real["separate"] else " They come from the references' own folder, which flatters the methods."
    return (
        f"Against {real['count']} real anime faces.{overlap} FID compares only under the same weights and counts, "
        "and its interval shows noise, not its upward bias. Compare skin tones by KID."
    )


def _columns(*keys: str) -> dict[str, tuple[str, str]]:
    return {key: COLUMNS[key] for key in keys}


def _table(title: str, caption: str, methods: dict[str, Scores], columns: dict[str, tuple[str, str]]) -> Table:
    """Each method's line, then its line for each skin tone; without the lines and columns that would be empty."""
    columns = {key: column for key, column in columns.items() if any(key in one.figures for one in methods.values())}

    def cells(figures: Figures) -> list[tuple[str, str]]:
        return [describe(figures[key], form) if key in figures else ("–", "") for key, (_, form) in columns.items()]

    lines = [
        Line(name, tone, cells(figures))
        for name, scores in methods.items()
        for tone, figures in [(None, scores.figures), *scores.by_tone.items()]
        if figures.keys() & columns.keys()
    ]
    return Table(title, caption, [heading for heading, _ in columns.values()], lines)


def _photos_by_tone(track: dict[str, Any]) -> dict[str, int]:
    tones = {row["photo"]: row["tone"] for method in track["methods"].values() for row in method["rows"]}
    counts = Counter(tones.values())
    return {tone: counts[tone] for tone in TONES}


def _sheet(track: dict[str, Any], folder: Path) -> dict[str, list[str | None]]:
    """The first pairs as drawn, so none is picked for its looks."""
    sheet, (pairs, outputs) = {}, shown_pictures(track)
    for pair in pairs[:SHEET_ROWS]:
        places = (pair["photo"], pair["style"], *(made.get(pair["name"]) for made in outputs.values()))
        sheet[pair["name"]] = [place and embedded(folder / place, SHEET_SIDE) for place in places]
    return sheet
