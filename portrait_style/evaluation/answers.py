"""Reads a study's key, and the files that participants send back. Format 1 of both lacks ties, codes and checks."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from portrait_style.errors import InputError
from portrait_style.evaluation.workspace import read_document

HIGHEST_RATING = 5
TIE = "tie"
LONGEST_CODE = 100


@dataclass(frozen=True)
class Key:
    study: str
    design: str
    trials: dict[str, list[str]]  # Each one's methods.
    ties: bool
    checks: dict[str, int]  # The button that each asks for, counted from the left.

    @property
    def paired(self) -> bool:
        return self.design == "pairs"

    def allows(self, trial: str, answer: Any) -> bool:
        in_range = type(answer) is int and 0 <= answer <= (1 if self.paired else HIGHEST_RATING)
        return trial in self.trials and (in_range or (self.ties and answer == TIE))


@dataclass(frozen=True)
class Answers:
    file: Path
    visit: str  # A random number for each time that the page was opened.
    code: str  # Empty if none was given.
    given: dict[str, int | str]
    checks_answered: int
    checks_missed: int


def read_key(path: Path) -> Key:
    content = read_document(path, "study key")
    try:
        trials = {str(index): [*map(str, trial["methods"])] for index, trial in enumerate(content["trials"])}
        checks = {str(index): button for index, button in enumerate(content.get("checks", []))}
        key = Key(content["id"], content["design"], trials, bool(content.get("ties")), checks)
    except (KeyError, TypeError):
        raise InputError(f"{path}: damaged") from None
    if any(len(methods) != 1 + key.paired for methods in trials.values()):
        raise InputError(f"{path}: damaged")
    return key


def read_answers(file: Path, key: Key) -> Answers:
    content = read_document(file, "study answers")
    if content.get("study") != key.study:
        raise InputError(f"{file}: answers another study")
    visit, given = content.get("participant"), content.get("answers")
    code, pressed = content.get("code", ""), content.get("checks", {})
    if not (isinstance(visit, str) and isinstance(code, str) and len(code) <= LONGEST_CODE):
        raise InputError(f"{file}: damaged: it names no participant, or has a code of over {LONGEST_CODE} characters")
    if not (isinstance(given, dict) and given and all(key.allows(*one) for one in given.items())):
        raise InputError(f"{file}: damaged: its answers do not fit the study's trials")
    if not (isinstance(pressed, dict) and pressed.keys() <= key.checks.keys()):
        raise InputError(f"{file}: damaged: its attention checks are not the study's")
    missed = sum(button != key.checks[check] for check, button in pressed.items())
    return Answers(file, visit, _tidied(code), given, len(pressed), missed)


def _tidied(code: str) -> str:
    """Without the unseen characters and the wide letters that pasting and other keyboards bring."""
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", code))).strip()
