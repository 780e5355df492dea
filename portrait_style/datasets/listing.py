"""Lists the pictures of a training folder."""

from pathlib import Path

from portrait_style.images import list_pictures


def training_pictures(*folders: Path) -> list[Path]:
    """A PNG that shares its name with a picture of another type is that picture's labels, and is left out."""
    files = [file for folder in folders for file in list_pictures(folder)]
    labelled = {file.with_suffix("") for file in files if file.suffix.lower() != ".png"}
    return [file for file in files if file.suffix.lower() != ".png" or file.with_suffix("") not in labelled]
