"""What the nodes ask of ComfyUI itself. Its modules exist only inside it, so each is imported where it is used."""

from collections.abc import Callable
from pathlib import Path

MODELS_FOLDER = "portrait_style"
_STEPS_PER_PICTURE = 100


def stored(pattern: str) -> dict[str, Path]:
    """A user's files in ComfyUI's model folders, by name. A workflow can open no others."""
    import folder_paths

    folder_paths.add_model_folder_path(MODELS_FOLDER, str(Path(folder_paths.models_dir, MODELS_FOLDER)))
    folders = map(Path, reversed(folder_paths.get_folder_paths(MODELS_FOLDER)))  # The first has the last word.
    found = {path.name: path for folder in folders for path in folder.glob(pattern) if not path.name.startswith(".")}
    return dict(sorted(found.items()))


def progress_bar(pictures: int) -> Callable[[int, float], None]:
    """Takes a picture's number and its share done. It raises when the user cancels."""
    from comfy.utils import ProgressBar

    bar = ProgressBar(pictures * _STEPS_PER_PICTURE)
    return lambda number, share: bar.update_absolute(int((number + share) * _STEPS_PER_PICTURE))
