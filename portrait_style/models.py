"""Which networks a job runs, and where."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

from portrait_style.errors import InputError, SettingError
from portrait_style.runtime import Network, load_network

NO_NETWORKS = "none"


@dataclass(frozen=True)
class Models:
    """The shipped networks, or those in a user's `folder`, or NO_NETWORKS. What a folder lacks is never made up for."""

    folder: str | os.PathLike[str] | None = None
    threads: int | None = None
    device: str = "cpu"

    @property
    def forbidden(self) -> bool:
        return self.folder == NO_NETWORKS

    def load(self, model: str, weights: str | os.PathLike[str] | None = None) -> Network:
        """`weights` is a file to take in its place."""
        if self.folder is None or weights is not None:
            return load_network(model, weights, threads=self.threads, device=self.device)
        if self.forbidden:
            raise SettingError(
                f"networks is {NO_NETWORKS}, but this job needs the {model} network: "
                "use the exemplar engine's default preset, with points and labels for both photo and artwork"
            )
        path = Path(self.folder, f"{model}.onnx")
        try:
            changed = path.stat().st_mtime_ns
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; this job needs that network") from None
        return _own_network(model, path.absolute(), changed, self.threads, self.device)


@functools.lru_cache(16)
def _own_network(model: str, path: Path, changed: int, threads: int | None, device: str) -> Network:
    return load_network(model, path, threads=threads, device=device)
