"""A run's folder: its options, its statistics and its last whole checkpoint."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from portrait_style.errors import InputError, OutputError, SettingError
from portrait_style.files import make_folder, replacing, reporting_writes, write_file
from portrait_style.networks.backbones import load_tensors, read_tensors
from portrait_style.training.options import Budget, TaskOptions
from portrait_style.training.task import Task

RUN_FORMAT = 2  # In format 1 the GAN recipes differed: see `retired`.


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    seconds: float = 0.0

    def share_of(self, budget: Budget) -> float:
        return max(self.step / budget.steps, self.seconds / 60 / budget.minutes)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.options = folder / "options.json"
        self.statistics = folder / "stats.jsonl"
        self.checkpoint = folder / "checkpoint.safetensors"

    def sheet(self, step: int) -> Path:
        return self.folder / f"samples-{step:07d}.png"

    def export(self, model: str) -> Path:
        return self.folder / f"{model}.onnx"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Two runs in one folder would replace each other's files. A run that is killed leaves it free."""
        make_folder(self.folder)
        lock = FileLock(self.folder / ".lock", timeout=0)
        with reporting_writes(self.folder):
            try:
                lock.acquire()
            except Timeout:
                raise OutputError(f"{self.folder}: another run is training here; choose another folder") from None
        try:
            yield
        finally:
            lock.release()

    def begin(self, model: str, options: TaskOptions) -> None:
        """Save the options of a new run, or check that they are those of the run that is resumed."""
        wanted = _as_stored({"model": model, **dataclasses.asdict(options)})
        if self.checkpoint.exists():
            self._require_options(wanted, options)
            return
        if not self.options.exists() and (self.export(model).exists() or self.statistics.exists()):
            raise OutputError(f"{self.folder}: holds results that are not from this run; choose another folder")
        make_folder(self.folder)
        write_file(self.options, json.dumps({"format": RUN_FORMAT, **wanted}, indent=2).encode() + b"\n")

    def saved_options(self) -> dict[str, Any]:
        try:
            saved = json.loads(self.options.read_text())
        except (OSError, ValueError) as error:
            raise InputError(f"{self.options}: cannot be read ({error})") from None
        if saved["format"] > RUN_FORMAT:
            raise InputError(f"{self.folder}: run format {saved['format']} needs a newer portrait-style")
        return saved

    def _require_options(self, wanted: dict[str, Any], options: TaskOptions) -> None:
        """A run that began before an option existed has its default."""
        defaults = _as_stored({field.name: field.default for field in dataclasses.fields(options)})
        saved = defaults | self.saved_options()
        for name, value in wanted.items():
            if saved[name] != value:
                raise SettingError(
                    f"{self.folder}: this run has {name} {saved[name]}, not {value}; choose another folder"
                )

    def log(self, position: Position, values: dict[str, float]) -> None:
        line = {"step": position.step, "seconds": round(position.seconds, 1), **values}
        with reporting_writes(self.statistics), self.statistics.open("a") as file:
            file.write(json.dumps(line) + "\n")

    def rewind_statistics(self, position: Position) -> None:
        """Drop what a killed run logged after its last checkpoint, a torn last line too."""
        if self.statistics.exists():
            lines = self.statistics.read_text().splitlines(keepends=True)
            kept = [line for line in lines if line.endswith("\n") and json.loads(line)["step"] <= position.step]
            with replacing(self.statistics) as temporary:
                temporary.write_text("".join(kept))

    def save(self, task: Task, position: Position) -> None:
        tensors = dict(task.state_dict())
        for name, optimizer in task.optimizers.items():
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer/{name}/{index}/{key}": value for key, value in state.items()}
        metadata = {"format": str(RUN_FORMAT), "position": json.dumps(dataclasses.asdict(position))}
        with replacing(self.checkpoint) as temporary:
            try:
                save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, temporary, metadata)
            except SafetensorError as error:
                raise OutputError(f"{self.checkpoint}: cannot be written: {error}") from error

    def restore(self, task: Task) -> Position:
        if not self.checkpoint.exists():
            return Position()
        tensors = task.upgraded(read_tensors(self.checkpoint))
        load_tensors(task, tensors, self.checkpoint)
        for name, optimizer in task.optimizers.items():
            groups = optimizer.state_dict()["param_groups"]
            state: dict[int, dict[str, Tensor]] = {}
            for key, value in tensors.items():
                if key.startswith(f"optimizer/{name}/"):
                    index, field = key.split("/")[2:]
                    parameter = optimizer.param_groups[0]["params"][int(index)]
                    # Fused optimizers need a moment laid out like its parameter, which is channels last.
                    moment = value.shape == parameter.shape and field != "step"
                    state.setdefault(int(index), {})[field] = (
                        parameter.detach().clone().copy_(value) if moment else value
                    )
            optimizer.load_state_dict({"state": state, "param_groups": groups})
        return self.position()

    def position(self) -> Position:
        with safe_open(self.checkpoint, "pt") as file:
            return Position(**json.loads(file.metadata()["position"]))


def _as_stored(options: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(options, default=str))
