"""Counts the answer files of a blind study."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from portrait_style.errors import InputError
from portrait_style.evaluation import statistics
from portrait_style.evaluation.workspace import read_document
from portrait_style.files import PathLike

HIGHEST_RATING = 5


def tally(key: PathLike, answers: Iterable[PathLike]) -> dict[str, Any]:
    """Each method's mean rating, or how often it was preferred to each other one.

    `answers` are files, or folders of them. Of one participant's files the fullest counts. Those that cannot be
    used are listed under "refused".
    """
    key = Path(key)
    study = read_document(key, "study key")
    try:
        identity, paired = study["id"], study["design"] == "pairs"
        trials = {str(index): [*map(str, trial["methods"])] for index, trial in enumerate(study["trials"])}
    except (KeyError, TypeError):
        raise InputError(f"{key}: damaged") from None
    if any(len(methods) != 1 + paired for methods in trials.values()):
        raise InputError(f"{key}: damaged")
    people: dict[str, dict[str, int]] = {}
    refused = []
    for file in _files(answers, key):
        try:
            person, given = _read_answers(file, identity, trials, 1 if paired else HIGHEST_RATING)
            people[person] = max(people.get(person, {}), given, key=len)
        except InputError as error:
            refused.append(str(error))
    if not people:
        raise InputError(refused[0] if refused else "no answer files were found")

    scores = defaultdict(list)
    for person, given in people.items():
        for trial, answer in given.items():
            methods = trials[trial]
            score = float(methods[answer] == min(methods)) if paired else answer
            scores[" over ".join(sorted(methods))].append((score, person))
    figures = {name: _figure(*zip(*scores[name], strict=True), paired=paired) for name in sorted(scores)}
    return {"design": study["design"], "participants": len(people), "figures": figures, "refused": refused}


def _files(places: Iterable[PathLike], key: Path) -> list[Path]:
    found = [
        file for place in map(Path, places) for file in (sorted(place.glob("*.json")) if place.is_dir() else [place])
    ]
    return [file for file in found if file.resolve() != key.resolve()]


def _read_answers(file: Path, study: str, trials: dict[str, Any], highest: int) -> tuple[str, dict[str, int]]:
    content = read_document(file, "study answers")
    if content.get("study") != study:
        raise InputError(f"{file}: answers another study")
    person, given = content.get("participant"), content.get("answers")
    if not (
        isinstance(person, str)
        and isinstance(given, dict)
        and given
        and all(trial in trials and type(answer) is int and 0 <= answer <= highest for trial, answer in given.items())
    ):
        raise InputError(f"{file}: damaged: its answers do not fit the study's trials")
    return person, given


def _figure(scores: statistics.Values, people: statistics.Groups, *, paired: bool) -> statistics.Estimate:
    """One person's answers are not independent, so the interval is over people."""
    figure = statistics.mean(scores, people)
    if figure["low"] is None or figure["high"] is None:
        return figure
    low, high = max(figure["low"], 0.0), min(figure["high"], 1.0 if paired else HIGHEST_RATING)
    if paired:  # People who happen to agree leave no spread, so it is never narrower than for independent answers.
        floor = statistics.share(scores, range(len(scores)))
        low, high = min(low, floor["low"] or 0.0), max(high, floor["high"] or 0.0)
    return statistics.estimate(figure["value"], figure["n"], low, high)
