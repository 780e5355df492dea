"""Other people's methods, as `--compare` names them. Each belongs to one engine's table."""

from collections.abc import Mapping, Sequence

from portrait_style.errors import InputError, SettingError
from portrait_style.evaluation.kinds import KINDS
from portrait_style.evaluation.methods import FolderMethod
from portrait_style.evaluation.samples import Pair


def seated(candidates: Sequence[FolderMethod], pairs: Mapping[str, list[Pair]], notes: list[str]) -> FolderMethod:
    """Of one folder as each engine would read it, the one reading that its names and shapes allow."""
    name, folder = candidates[0].name, candidates[0].folder
    fits = {one: [one.has(pair) for pair in pairs[one.engine] if one.file(pair)] for one in candidates}
    possible = [one for one in candidates if any(fits[one])]
    if not possible:
        firsts = [pairs[one.engine][0] for one in candidates]
        examples = " or ".join([*(f"{pair.name}.png" for pair in firsts), f"{firsts[0].photo.name}.png"])
        raise InputError(
            f"{folder}: holds no output for the pairs drawn, such as {examples}; "
            "a painting has its photo's shape, and an avatar is square"
        )
    # A square photo fits both engines, but the photos of other shapes still tell them apart.
    chosen, *others = [one for one in possible if all(fits[one])] or possible
    if others:
        choices = (f"--compare {one.engine}:{name}=DIR for {KINDS[one.engine].title.lower()}" for one in possible)
        raise SettingError(f"{folder}: its pictures fit either engine; write {', or '.join(choices)}")
    if len(candidates) > 1:
        notes.append(f"{name}: taken for {KINDS[chosen.engine].title.lower()}, by its pictures' names and shapes")
    return chosen
