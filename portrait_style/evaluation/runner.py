"""Runs an evaluation, from folders of pictures to results.json and report.html."""

import dataclasses
import json
import platform
from collections.abc import Callable, Iterable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.evaluation.avatar_likeness import PEOPLE
from portrait_style.evaluation.instruments import Instruments
from portrait_style.evaluation.kinds import KINDS, TrackKind, measures_of
from portrait_style.evaluation.likeness import GALLERY
from portrait_style.evaluation.methods import EngineMethod, FolderMethod, Method, code_digest
from portrait_style.evaluation.places import listed
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.report import render_report
from portrait_style.evaluation.rivals import seated
from portrait_style.evaluation.samples import Pair, Sample
from portrait_style.evaluation.sampling import (
    DIVERSITY_REFERENCES,
    Pool,
    Sampler,
    diversity_pairs,
    draw_pairs,
    likeness_pairs,
    people_needed,
)
from portrait_style.evaluation.scoring import Scorer, Track
from portrait_style.evaluation.summary import distances_by_tone, distances_to, summarise
from portrait_style.evaluation.variants import read_variants
from portrait_style.evaluation.workspace import REPORT, RESULTS, Workspace, write_bytes, write_document
from portrait_style.files import PathLike
from portrait_style.images import list_pictures
from portrait_style.pipelines.stamps import file_digest
from portrait_style.runtime import SHIPPED_WEIGHTS
from portrait_style.threads import resolve_threads

_PACKAGES = ("portrait-style", "numpy", "numba", "onnxruntime", "onnxruntime-gpu", "torch", "timm", "dlib-bin", "lpips")


def evaluate(plan: Plan, output: PathLike, say: Callable[[str], None] = lambda line: None) -> dict[str, Any]:
    """Writes the results and the report into `output`, and returns the results. Work found there is not redone."""
    folders = [Path(one) for one in (plan.photos, plan.anime, *plan.style_folders.values()) if one is not None]
    workspace = Workspace(Path(output), [*folders, *(rival.folder for rival in plan.rivals)])
    methods: list[Method] = [EngineMethod(variant, workspace) for variant in read_variants(plan)]
    rivals = [[FolderMethod(one.name, one.folder, engine, workspace) for engine in one.engines] for one in plan.rivals]
    for source in folders:
        list_pictures(source)  # Refuses a mistyped folder before the work.
    instruments = Instruments(workspace, plan.device, plan.inception)

    notes: list[str] = []
    sampler = Sampler(plan.settings(), notes)
    say("finding faces")
    kinds = [KINDS[engine] for engine in plan.style_folders]
    measures = {measure for kind in kinds for measure in measures_of(kind, plan.measures)}
    photos = sampler.photos(Pool.of(Path(plan.photos)), plan.pairs, people_needed(measures), plan.max_size)
    tracks = {kind.engine: _track(plan, kind, photos, sampler, notes) for kind in kinds}
    pairs = {engine: track.pairs for engine, track in tracks.items()}
    for method in [*methods, *(seated(candidates, pairs, notes) for candidates in rivals)]:
        _enter(method, tracks[method.engine], notes)
    instruments.check_device(measures)

    workspace.open()
    scorer, engines = Scorer(plan, workspace, instruments, photos), {}
    for track in tracks.values():
        scorer.score(track, say)
        engines[track.engine] = _tabulate(track)
        if "fid" in track.measures:
            say(f"{track.engine}: FID and KID")
            _add_distributions(engines[track.engine], track, plan, sampler, instruments)
    people = sum(photo.alone for photo in photos) if "likeness" in measures else 0
    if 0 < people < GALLERY:
        notes.append(f"rank-1 is among {people} people, not {GALLERY}: no more photos show one face")
    results = {
        "plan": json.loads(json.dumps(dataclasses.asdict(plan), default=str)),
        "environment": _environment(plan),
        "weights": instruments.labels,
        "gallery": min(people, GALLERY),
        "notes": list(dict.fromkeys(notes)),
        "engines": engines,
    }
    write_document(workspace.folder / RESULTS, "results", results)
    write_bytes(workspace.folder / REPORT, render_report(results, workspace.folder))
    return results


def _track(plan: Plan, kind: TrackKind, photos: list[Sample], sampler: Sampler, notes: list[str]) -> Track:
    engine, measures, count = kind.engine, measures_of(kind, plan.measures), plan.pairs or len(photos)
    varied = min(plan.costly_pairs, count, len(photos)) if "diversity" in measures else 0
    styles = sampler.styles(Pool.of(plan.style_folders[engine]), kind, max(count, varied * DIVERSITY_REFERENCES))
    pairs = [Pair(*both) for both in draw_pairs(photos, styles, count)]
    if varied and len(styles) < DIVERSITY_REFERENCES:
        notes.append(f"diversity wants {DIVERSITY_REFERENCES} references, and there are {len(styles)}")
    compared = likeness_pairs(photos, styles[0]) if "avatar-likeness" in measures else []
    if 0 < len(compared) < PEOPLE:
        notes.append(f"avatar likeness is among {len(compared)} people, not {PEOPLE}: no more photos show one face")
    groups = diversity_pairs(pairs, styles, varied if len(styles) > 1 else 0)
    return Track(kind, measures, pairs, groups, compared, pairs[: plan.shown_pairs] if kind.full_size else [])


def _enter(method: Method, track: Track, notes: list[str]) -> None:
    rows = track.rows[method] = {pair: {} for pair in track.pairs if method.has(pair)}
    if len(rows) < len(track.pairs):
        notes.append(f"{method.name}: has outputs for only {len(rows)} of the {len(track.pairs)} {track.engine} pairs")


def _tabulate(track: Track) -> dict[str, Any]:
    methods: dict[str, Any] = {}
    for method, by_pair in track.rows.items():
        rows, baseline = list(by_pair.values()), next(iter(methods.values()))["rows"] if methods else None
        outputs = {pair.name: row["output"] for pair, row in by_pair.items()}
        about = {"series": method.series, **method.describe()}
        pictures = {"outputs": outputs, "full_size_outputs": track.full_size_outputs.get(method, {})}
        summary = summarise(rows, baseline, track.likeness_rows.get(method))
        methods[method.name] = about | summary | pictures | {"rows": rows}
    return {
        "pairs": [listed(track.engine, pair) for pair in track.pairs],
        "diversity_pairs": [listed(track.engine, pair) for group in track.diversity_pairs for pair in group],
        "likeness_pairs": [listed(track.engine, pair) for pair in track.likeness_pairs],
        "full_size_pairs": [listed(track.engine, pair, full_size=True) for pair in track.full_size_pairs],
        "methods": methods,
    }


def _add_distributions(
    table: dict[str, Any], track: Track, plan: Plan, sampler: Sampler, instruments: Instruments
) -> None:
    """FID and KID of each method, and of the two yardsticks."""
    references = plan.style_folders[track.engine]
    folder = Path(plan.anime or references)
    real = instruments.features(sampler.anime(Pool.of(folder), plan.anime_samples))
    for method, rows in track.rows.items():
        features = instruments.features([method.as_anime(pair) for pair in rows])
        scores, sitters = table["methods"][method.name], [pair.photo for pair in rows]
        scores["figures"] |= distances_to(real, features, [photo.name for photo in sitters])
        for tone, figures in distances_by_tone(real, features, sitters).items():
            scores["by_tone"][tone] |= figures

    def yardstick(features: np.ndarray, against: np.ndarray) -> dict[str, Any]:
        return {"figures": distances_to(against, features, np.arange(len(features))), "against": len(against)}

    def untouched(samples: Iterable[Sample]) -> np.ndarray:
        return instruments.features([sample.views[track.engine].rgb for sample in dict.fromkeys(samples)])

    photos = list(dict.fromkeys(pair.photo for pair in track.pairs))
    of_photos = untouched(photos)
    separate = not folder.samefile(references)
    anime_sets = (untouched(pair.style for pair in track.pairs), real) if separate else (real[::2], real[1::2])
    table["real_anime"] = {"count": len(real), "separate": separate}
    table["yardsticks"] = {
        "real anime": yardstick(*anime_sets),
        "untouched photos": yardstick(of_photos, real) | {"by_tone": distances_by_tone(real, of_photos, photos)},
    }


def _environment(plan: Plan) -> dict[str, str]:
    found = {"Python": platform.python_version(), "system": platform.platform()}
    found |= {"threads": str(resolve_threads(plan.threads)), "engines' code": code_digest()[:8]}
    for package in _PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found | {file.name: f"SHA-256 {file_digest(file)[:8]}" for file in sorted(SHIPPED_WEIGHTS.glob("*.onnx"))}
