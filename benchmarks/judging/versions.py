"""A checkout of the project as a painter. Its pictures are kept, by all that decides them."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from portrait_style import styles
from portrait_style.errors import InputError
from portrait_style.evaluation.methods import code_digest
from portrait_style.evaluation.samples import Pair, Sample
from portrait_style.evaluation.workspace import Workspace, array_digest, write_bytes
from portrait_style.images import Picture, encode_png, read_picture
from portrait_style.pipelines.stamps import digest, file_digest

PAINTER = Path(__file__).with_name("painter.py")


class Version:
    def __init__(self, name: str, checkout: Path, settings: dict[str, Any], cache: Workspace) -> None:
        self.name, self.checkout, self.settings, self._cache = name, checkout.resolve(), settings, cache
        self._package = self.checkout / "portrait_style"
        if not (self._package / "__init__.py").is_file():
            raise InputError(f"{checkout}: not a checkout of portrait-style")
        weights = [file_digest(file) for file in sorted(self._package.glob("weights/*"))]
        files = [file_digest(Path(one)) for one in settings.values() if isinstance(one, str) and Path(one).is_file()]
        self.digest = digest(code_digest(self._package), weights, files)

    def style_file(self, style: Sample) -> Path:
        """A built-in style is this version's own, if it has one of that name."""
        own = self._package / "styles" / style.path.name
        return own if style.path.parent == styles.FOLDER and own.exists() else style.path.absolute()

    def paint(self, pairs: list[Pair], **changes: Any) -> dict[Pair, np.ndarray]:
        """Without the pairs that it refuses."""
        settings = self.settings | changes
        jobs = {}
        for pair in pairs:
            photo, style = self._stored(pair.photo.portrait.rgb), self.style_file(pair.style)
            output = self._cache.cache_file([self.digest, settings, photo.name, file_digest(style)], ".png")
            jobs[pair] = photo, style, output
        # By style, so that each is prepared once.
        if missing := sorted((job for job in jobs.values() if not job[2].exists()), key=lambda job: job[1]):
            print(f"{self.name}: painting {len(missing)}", file=sys.stderr)
            order = json.dumps({"settings": settings, "jobs": missing}, default=str)
            environment = os.environ | {"PYTHONPATH": str(self.checkout)}
            if subprocess.run([sys.executable, "-P", PAINTER], input=order, text=True, env=environment).returncode:
                raise InputError(f"{self.checkout}: stopped while painting")
        return {pair: read_picture(output).rgb for pair, (_, _, output) in jobs.items() if output.exists()}

    def _stored(self, photo: np.ndarray) -> Path:
        file = self._cache.cache_file(array_digest(photo), ".png")
        if not file.exists():
            write_bytes(file, encode_png(Picture(photo)))
        return file
