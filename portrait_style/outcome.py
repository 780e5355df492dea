"""What became of one photo or video in one style."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from portrait_style.errors import PortraitStyleError


@dataclass(frozen=True)
class Outcome:
    input: Path
    output: Path | None  # None after an error.
    style: str = ""  # Of a folder of artworks, the one that was chosen.
    faces: int = 0
    timings: Mapping[str, float] = field(default_factory=dict)  # Seconds by stage.
    notes: tuple[str, ...] = ()
    error: PortraitStyleError | None = None
    skipped: bool = False  # An earlier run had made this very result.
    frames: int | None = None  # Of a video.

    def as_json(self) -> str:
        record: dict[str, Any] = {"input": str(self.input), "output": self.output and str(self.output)}
        record["style"] = self.style
        if self.error is not None:
            return json.dumps(record | {"error": str(self.error)})
        timings = {stage: round(seconds, 4) for stage, seconds in self.timings.items()}
        record |= {"faces": self.faces, "timings": timings, "skipped": self.skipped, "notes": self.notes}
        return json.dumps(record if self.frames is None else record | {"frames": self.frames})
