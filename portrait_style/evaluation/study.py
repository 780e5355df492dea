"""Writes a blind study of an evaluation's outputs: a page for participants, and a key that stays with its author."""

import os
import secrets
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style.engine import AVATAR_SIZE
from portrait_style.errors import InputError, OutputError, SettingError
from portrait_style.evaluation.answers import HIGHEST_RATING, LONGEST_CODE, TIE
from portrait_style.evaluation.kinds import KINDS
from portrait_style.evaluation.pages import embedded, render_page
from portrait_style.evaluation.places import shown_pictures
from portrait_style.evaluation.workspace import RESULTS, format_of, read_document, write_bytes, write_document
from portrait_style.files import PathLike
from portrait_style.settings import unknown

PAGE, KEY = "study.html", "key.json"
MOST_TRIALS, MOST_CHECKS = 1000, 100
SIDE = max(640, AVATAR_SIZE)
QUESTIONS = {
    "pairs": "Which result shows the person in the photo better, in the given style?",
    "ratings": "How well does the result show the person in the photo, in the given style? 0 is worst, 5 is best.",
}


def make_study(
    evaluation: PathLike,
    output: PathLike,
    *,
    design: str = "pairs",
    engine: str | None = None,
    methods: Sequence[str] = (),
    trials: int = 30,
    question: str | None = None,
    seed: int = 0,
    ties: bool = True,
    checks: int = 3,
    say: Callable[[str], None] = lambda line: None,
) -> Path:
    """Returns the page. `design` is "pairs" for A against B, or "ratings" from 0 to 5.

    `ties` gives pairs a third answer. `checks` attention checks come on top of the trials.
    """
    evaluation, output = Path(evaluation), Path(output)
    if design not in QUESTIONS:
        raise SettingError(unknown("design", design, QUESTIONS))
    if not 1 <= trials <= MOST_TRIALS or seed < 0:
        raise SettingError(f"trials must be from 1 to {MOST_TRIALS}, and the seed at least 0")
    if not 0 <= checks <= MOST_CHECKS:
        raise SettingError(f"checks must be from 0 to {MOST_CHECKS}, not {checks}")
    for name in (PAGE, KEY):
        if os.path.lexists(output / name):
            raise OutputError(f"{output / name}: exists, and answers may depend on it; choose another folder")
    results = read_document(evaluation / RESULTS, "results")
    random = np.random.default_rng(seed)
    try:
        engine = _chosen_engine(results["engines"], engine)
        table = results["engines"][engine]
        drawn = _draw(*_candidates(table, design, methods), trials, random)
        if KINDS[engine].full_size and not table.get("full_size_pairs"):
            say(f"{evaluation}: holds only the small avatars that were measured; evaluate again for full-size ones")
        elif len(drawn) < trials and len(shown_pictures(table)[0]) < len(table["pairs"]):
            say(f"{evaluation}: has full-size avatars for {len(drawn)} trials; evaluate with more --shown-pairs")
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{evaluation / RESULTS}: damaged") from None

    # Pictures are numbered as they first appear, which tells nothing of their methods.
    numbers: dict[str, int] = {}

    def number(place: str) -> int:
        return numbers.setdefault(place, len(numbers))

    shown = [
        {"photo": number(pair["photo"]), "style": number(pair["style"]), "shown": [*map(number, outputs.values())]}
        for pair, outputs in drawn
    ]
    pictures = [embedded(evaluation / place, SIDE, quality=92) for place in numbers]
    identity, question = secrets.token_hex(8), question or QUESTIONS[design]
    buttons = _buttons(design, ties)
    # The checks take the buttons in turn, so that always pressing one fails.
    asked = np.resize(random.permutation(len(buttons)), checks).tolist()
    study = {"format": format_of("study answers"), "id": identity, "trials": shown, "pictures": pictures}
    study |= {"buttons": buttons, "checks": asked}
    key = {
        "id": identity,
        "design": design,
        "question": question,
        "ties": ties and design == "pairs",
        "checks": asked,
        "trials": [{"pair": pair["name"], "methods": list(outputs)} for pair, outputs in drawn],
    }
    write_document(output / KEY, "study key", key, overwrite=False)
    page = render_page("study.html", study=study, question=question, longest_code=LONGEST_CODE)
    write_bytes(output / PAGE, page, overwrite=False)
    return output / PAGE


def _buttons(design: str, ties: bool) -> list[tuple[str, int | str]]:
    """From left to right, each with its label and its answer: a rating, a side of the screen, or a tie."""
    if design == "ratings":
        return [(str(rating), rating) for rating in range(HIGHEST_RATING + 1)]
    return [("A", 0), ("About the same", TIE), ("B", 1)] if ties else [("A", 0), ("B", 1)]


def _chosen_engine(engines: dict[str, Any], engine: str | None) -> str:
    if engine is None and len(engines) > 1:
        raise SettingError("the evaluation holds both engines: choose one with --engine")
    engine = engine or next(iter(engines))
    if engine not in engines:
        raise SettingError(unknown("engine", engine, engines))
    return engine


def _candidates(
    table: dict[str, Any], design: str, names: Sequence[str]
) -> tuple[list[dict[str, str]], list[dict[str, dict[str, str]]]]:
    """The pairs that all the methods cover, and the contests: one or two methods, each with its outputs by pair."""
    listed, known = shown_pictures(table)
    for name in names:
        if name not in known:
            raise SettingError(unknown("method", name, known))
    outputs = {name: known[name] for name in names or known}
    contests = [dict(group) for group in combinations(outputs.items(), 2 if design == "pairs" else 1)]
    if not contests:
        raise SettingError("A/B pairs need two methods: evaluate with --variant or --compare, or use --design ratings")
    pairs = [pair for pair in listed if all(pair["name"] in made for made in outputs.values())]
    if not pairs:
        raise InputError(f"{', '.join(outputs)}: no pair has an output from each")
    return pairs, contests


def _draw(
    pairs: list[dict[str, str]], contests: list[dict[str, dict[str, str]]], count: int, random: np.random.Generator
) -> list[tuple[dict[str, str], dict[str, str]]]:
    """Each trial's pair and its outputs by method. All contests are held on one pair before the next is taken."""
    trials = []
    for index in random.permutation(len(pairs))[: -(-count // len(contests))]:
        for turn in random.permutation(len(contests)):
            pair, sides = pairs[index], list(contests[turn].items())[:: random.choice([1, -1])]
            trials.append((pair, {name: made[pair["name"]] for name, made in sides}))
    return [trials[index] for index in random.permutation(min(count, len(trials)))]
