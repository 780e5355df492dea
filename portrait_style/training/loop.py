"""The training loop of every model: resumable, time-limited, on one device or many."""

import contextlib
import math
import os
import pkgutil
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from portrait_style.errors import PortraitStyleError, SettingError
from portrait_style.training.options import Budget
from portrait_style.training.replay import EAGER_STEPS, ReplayedStep
from portrait_style.training.retired import EarlierGanOptions, earlier_preset, export_retired
from portrait_style.training.run import Position, Run
from portrait_style.training.task import Statistics, Task

LOG_SECONDS = 10.0


def train(options: Any, budget: Budget, folder: Path, say: Callable[[str], None]) -> Path:
    """Train in `folder`, going on from the checkpoint there, and return the exported file."""
    kind = pkgutil.resolve_name(f"{__package__}.{options.task}")
    run = Run(folder)
    with _devices(budget.device) as (device, rank), run.claimed() if rank == 0 else contextlib.nullcontext():
        earlier = earlier_preset(run) if kind.model == "gan" else None
        if earlier == "paper":
            options = EarlierGanOptions(**vars(options))
        if earlier == "default":
            if rank == 0:
                say("This run is of an earlier release's recipe, so it is exported and trains no further.")
                export_retired(run)
            return run.export(kind.model)
        if rank == 0:
            run.begin(kind.model, options)
        with _first_process_first(rank):
            options = kind.prepare(options, folder)
        torch.manual_seed(options.seed)
        task = kind(options, device)
        position = run.restore(task)
        if position.step == 0 and options.init is not None:
            task.start_from(options.init)
        if budget.compile:
            task.compile_networks()
        if rank == 0:
            run.rewind_statistics(position)
            say(f"Training the {kind.model} on {device}, from step {position.step}.")
        _iterate(task, run, position, budget, rank, say)
        if rank == 0:
            task.export(run.export(kind.model), steps=position.step)
    return run.export(kind.model)


@contextlib.contextmanager
def _devices(name: str) -> Iterator[tuple[torch.device, int]]:
    """This process's device and rank. Under torchrun it joins the others."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name != "cpu" and not (name == "cuda" and torch.cuda.is_available()):
        raise SettingError(f"device {name!r} is not available: use auto or cpu")
    device = torch.device("cpu")
    if name == "cuda":
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
    if not dist.is_torchelastic_launched():
        yield device, 0
        return
    dist.init_process_group("nccl" if name == "cuda" else "gloo", timeout=timedelta(hours=6))  # Aligning is slow.
    try:
        yield device, dist.get_rank()
    finally:
        dist.destroy_process_group()


@contextlib.contextmanager
def _first_process_first(rank: int) -> Iterator[None]:
    if dist.is_initialized() and rank > 0:
        dist.barrier()
    yield
    if dist.is_initialized() and rank == 0:
        dist.barrier()


def _iterate(task: Task, run: Run, position: Position, budget: Budget, rank: int, say: Callable[[str], None]) -> None:
    replayed = budget.compile and task.device.type == "cuda" and not dist.is_initialized()
    step = ReplayedStep(task.step) if replayed else task.step
    first_step, logged, saved = position.step, position.seconds, position.seconds
    started = time.monotonic() - position.seconds
    window: list[Statistics] = []
    while position.share_of(budget) < 1:
        # Seeded by position, so that a resumed run draws what an unbroken one would have.
        if not replayed or position.step == first_step:
            torch.manual_seed(hash((task.options.seed, position.step, rank)))
        task.advance(position.share_of(budget))
        window.append({name: value.detach().clone() for name, value in step().items()})
        position.step += 1
        if position.step - first_step <= EAGER_STEPS + 1 and budget.compile:
            started = time.monotonic() - position.seconds  # Compiling is not training time.
        position.seconds = _agreed(time.monotonic() - started, task.device)
        due = position.share_of(budget) >= 1 or position.seconds - saved >= budget.save_minutes * 60
        if not due and position.seconds - logged < LOG_SECONDS:
            continue
        means = {name: torch.stack([entry[name] for entry in window]).mean().item() for name in window[0]}
        if not all(map(math.isfinite, means.values())):
            raise PortraitStyleError(f"{run.folder}: training diverged by step {position.step}; try a lower rate")
        means["samples_per_second"] = len(window) * task.options.batch / max(position.seconds - logged, 1e-6)
        if rank == 0:
            if due:
                with torch.no_grad():
                    means |= task.report(run.sheet(position.step))
            run.log(position, means)
            say(f"step {position.step}: " + ", ".join(f"{name} {value:.4g}" for name, value in means.items()))
            if due:
                run.save(task, position)
        window, logged, saved = [], position.seconds, position.seconds if due else saved


def _agreed(seconds: float, device: torch.device) -> float:
    """The first process's clock, so that all of them save and stop at the same step."""
    if not dist.is_initialized():
        return seconds
    shared = torch.tensor(seconds, dtype=torch.float64, device=device)
    dist.broadcast(shared, 0)
    return shared.item()
