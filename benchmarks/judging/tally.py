"""Counts a judge's answers by version."""

import re
from pathlib import Path

from judging.sheets import KEY_KIND
from portrait_style.errors import InputError
from portrait_style.evaluation.statistics import describe, share
from portrait_style.evaluation.workspace import read_document

_ANSWER = re.compile(r"(\d+)\W+(yes|no)\b\W*(.*)", re.IGNORECASE)


def read_answers(path: Path) -> dict[str, str | None]:
    """By number: the fault, or None for a picture worth keeping."""
    try:
        lines = [line.strip() for line in path.read_text(encoding="utf-8", errors="replace").splitlines()]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    answers: dict[str, str | None] = {}
    for line in lines:
        if not line or line.startswith("#"):
            continue
        if (found := _ANSWER.fullmatch(line)) is None:
            raise InputError(f"{path}: {line!r} is not a number with yes or no")
        if found[1] in answers:
            raise InputError(f"{path}: {found[1]} is answered twice")
        answers[found[1]] = None if found[2].lower() == "yes" else found[3] or "no fault named"
    return answers


def tally(key_file: Path, answers_file: Path) -> str:
    """Each version's count and faults. A pair that a version refused counts against it."""
    key, answers = read_document(key_file, KEY_KIND), read_answers(answers_file)
    if odd := sorted(answers.keys() ^ key["items"].keys(), key=int):
        raise InputError(f"{answers_file}: unanswered, or not on the sheets: {', '.join(odd)}")
    verdicts = [(number, about, answers[number]) for number, about in key["items"].items()]
    verdicts += [("–", about, "no picture") for about in key["refused"]]
    lines = []
    for version in key["versions"]:
        own = [verdict for verdict in verdicts if verdict[1]["version"] == version]
        kept = [fault is None for _, _, fault in own]
        figure = describe(share(kept, [about["photo"] for _, about, _ in own]), ".0%")
        lines.append("{}: {} of {} keepable, {} ({})".format(version, sum(kept), len(kept), *figure))
        lines += [f"  {number}: {about['photo']} in {about['style']}: {fault}" for number, about, fault in own if fault]
    return "\n".join(lines)
