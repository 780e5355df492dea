"""Counts the answer files of a blind study."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from portrait_style.errors import InputError, SettingError
from portrait_style.evaluation import statistics
from portrait_style.evaluation.answers import HIGHEST_RATING, TIE, Answers, Key, read_answers, read_key
from portrait_style.files import PathLike


def tally(key: PathLike, answers: Iterable[PathLike], *, missed_checks: int = 0) -> dict[str, Any]:
    """Each method's mean rating, or how often it was preferred to each other one. A tie counts half.

    `answers` are files, or folders of them. Those that cannot be used are listed under "refused". Of one
    participant's files the fullest counts, unless it missed more than `missed_checks` attention checks.
    """
    if missed_checks < 0:
        raise SettingError(f"missed_checks must be at least 0, not {missed_checks}")
    study, usable, refused = read_key(Path(key)), [], []
    for file in _files(answers, Path(key)):
        try:
            usable.append(read_answers(file, study))
        except InputError as error:
            refused.append(str(error))
    if not usable:
        raise InputError(refused[0] if refused else "no answer files were found")

    counted, people = [], []
    for fullest, *others in _by_person(usable):
        if attentive := fullest.checks_missed <= missed_checks:
            counted.append(fullest)
        people.append(
            {
                "code": fullest.code,
                "file": str(fullest.file),
                "answers": len(fullest.given),
                "checks_answered": fullest.checks_answered,
                "checks_missed": fullest.checks_missed,
                "counted": attentive,
                "other_visits": [str(other.file) for other in others],
            }
        )
    found = {"design": study.design, "participants": len(counted), **_results(study, counted)}
    return found | {"people": people, "refused": refused}


def _files(places: Iterable[PathLike], key: Path) -> list[Path]:
    found = [
        file for place in map(Path, places) for file in (sorted(place.glob("*.json")) if place.is_dir() else [place])
    ]
    return [file for file in found if file.resolve() != key.resolve()]


def _by_person(files: list[Answers]) -> list[list[Answers]]:
    """Each person's visits, the fullest first. A person is a code, or without one a single visit."""
    visits: dict[str, Answers] = {}
    for one in sorted(files, key=lambda one: (len(one.given), one.checks_answered), reverse=True):
        visits.setdefault(one.visit, one)
    people = defaultdict(list)
    for one in visits.values():
        people[("code", one.code.casefold()) if one.code else ("visit", one.visit)].append(one)
    return [people[person] for person in sorted(people)]


def _results(study: Key, people: list[Answers]) -> dict[str, Any]:
    scores, ties = defaultdict(list), Counter[str]()
    for person in people:
        for trial, answer in person.given.items():
            methods = study.trials[trial]
            contest = " over ".join(sorted(methods))
            ties[contest] += answer == TIE
            score = _preference(methods, answer) if study.paired else float(answer)
            scores[contest].append((score, person.visit))
    figures = {name: _figure(*zip(*scores[name], strict=True), paired=study.paired) for name in sorted(scores)}
    return {"figures": figures, "ties": {name: ties[name] for name in figures if study.ties}}


def _preference(methods: list[str], answer: int | str) -> float:
    """For the method whose name sorts first."""
    return 0.5 if answer == TIE else float(methods[int(answer)] == min(methods))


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
