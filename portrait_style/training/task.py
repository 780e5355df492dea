"""What the training loop needs of a model, and what most models share."""

import copy
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn

from portrait_style.networks.backbones import load_tensors
from portrait_style.networks.export import Example, export_network, read_export
from portrait_style.runtime import shipped_weights
from portrait_style.training.options import TaskOptions

Statistics = dict[str, Tensor]
Network = TypeVar("Network", bound=nn.Module)


class Task(nn.Module):
    """A model with its data, losses and optimizers. Its state dict and optimizers make a checkpoint.

    On CUDA `step` may be recorded once and replayed. So it draws its randomness from torch on the device, never reads a
    tensor's value, and follows `progress`, a tensor that the loop moves from 0 to 1.
    """

    model: ClassVar[str]
    progress: Tensor
    updates: Tensor
    average: nn.Module  # The running average of the trained network, which is what gets exported.

    def __init__(self, options: TaskOptions, device: torch.device) -> None:
        super().__init__()
        self.options = options
        self.device = device
        self.optimizers: dict[str, torch.optim.Optimizer] = {}
        self.register_buffer("progress", torch.zeros((), device=device), persistent=False)
        self.register_buffer("updates", torch.zeros((), device=device))
        self._peak_rates: dict[str, float] = {}

    @classmethod
    def prepare(cls, options: Any, folder: Path) -> Any:
        """Work that one process does before the others start. Returns the options to train with."""
        return options

    def step(self) -> Statistics:
        raise NotImplementedError

    def examples(self) -> Sequence[Example]:
        raise NotImplementedError

    def report(self, sheet: Path) -> dict[str, float]:
        """Scores for the statistics file, at each checkpoint. May draw a sample sheet."""
        return {}

    def upgraded(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        """An export's or a checkpoint's tensors, brought from an earlier release to today's shapes."""
        return tensors

    def compile_networks(self) -> None:
        """Hand the networks that gain from it to torch.compile."""

    def export(self, path: Path, **facts: Any) -> None:
        export_network(self.average, self.examples(), path, self.model, **facts)

    def rate_factor(self, progress: float, optimizer: str) -> float:
        """A short ramp up, then half a cosine down."""
        return min(1.0, 0.05 + progress / 0.03) * (0.01 + 0.99 * (1 + math.cos(math.pi * progress)) / 2)

    def advance(self, progress: float) -> None:
        self.progress.fill_(progress)
        for name, optimizer in self.optimizers.items():
            rate = self._peak_rates[name] * self.rate_factor(progress, name)
            group = optimizer.param_groups[0]
            group["lr"] = group["lr"].fill_(rate) if isinstance(group["lr"], Tensor) else rate

    def place(self, network: Network) -> Network:
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def adopt(self, network: Network) -> Network:
        """Make `network` the one to export: move it to the device and keep its average."""
        self.average = copy.deepcopy(self.place(network)).eval().requires_grad_(False)
        self._forms = network, self.average
        return network

    def start_from(self, init: str) -> None:
        path = shipped_weights(self.model) if init == "shipped" else Path(init)
        tensors = self.upgraded(read_export(path, self.model)[0])
        for network in self._forms:
            load_tensors(network, tensors, path)

    def add_optimizer(self, name: str, kind: Any, network: nn.Module, rate: float, **settings: Any) -> None:
        self._peak_rates[name] = rate
        if self.device.type == "cuda":
            settings |= {"capturable": True} | ({"fused": True} if kind is torch.optim.AdamW else {})
        trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
        lr = torch.tensor(rate, device=self.device) if self.device.type == "cuda" else rate
        self.optimizers[name] = kind(trained, lr=lr, **settings)

    def descend(self, name: str, loss: Tensor, clip: float | None = None) -> None:
        """One step of an optimizer, on gradients averaged over all processes."""
        optimizer = self.optimizers[name]
        parameters = optimizer.param_groups[0]["params"]
        optimizer.zero_grad()
        loss.backward(inputs=parameters)
        if dist.is_initialized():
            gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
            joined = torch.cat([gradient.flatten() for gradient in gradients]) / dist.get_world_size()
            dist.all_reduce(joined)
            for gradient, mean in zip(gradients, joined.split([part.numel() for part in gradients]), strict=True):
                gradient.copy_(mean.view_as(gradient))
        if clip is not None:
            nn.utils.clip_grad_norm_(parameters, clip)
        optimizer.step()

    @torch.no_grad()
    def update_average(self, network: nn.Module, weight: float) -> None:
        """The first steps count for more, so that a short run's average forgets where it began."""
        ours, theirs = (
            [tensor for tensor in module.state_dict().values() if tensor.is_floating_point()]
            for module in (self.average, network)
        )
        self.updates += 1
        moves = torch._foreach_sub(theirs, ours)
        torch._foreach_mul_(moves, (10 / (self.updates + 9)).clamp(min=weight))
        torch._foreach_add_(ours, moves)

    def mixed_precision(self) -> torch.autocast:
        """bf16 where the hardware computes it; emulated, it is many times slower than fp32."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        return torch.autocast(self.device.type, torch.bfloat16, enabled=native, cache_enabled=False)


class SupervisedTask(Task):
    """One network, one optimizer, and losses that are simply added."""

    def __init__(self, options: TaskOptions, device: torch.device, network: Any, frozen: int = 0) -> None:
        super().__init__(options, device)
        if frozen:
            backbone = next(part for part in network.modules() if hasattr(part, "conv_stem"))
            for part in (backbone.conv_stem, backbone.bn1, *backbone.blocks[:frozen]):
                part.eval().requires_grad_(False)
        if options.init is None and hasattr(network, "load_backbone"):
            network.load_backbone(options.backbones)
        self.network = self.adopt(network)
        self.add_optimizer("network", torch.optim.AdamW, network, options.rate, weight_decay=0.02)

    def compile_networks(self) -> None:
        self.network.compile()

    def losses(self) -> Statistics:
        raise NotImplementedError

    def step(self) -> Statistics:
        losses = self.losses()
        self.descend("network", torch.stack(list(losses.values())).sum(), clip=5.0)
        self.update_average(self.network, 0.02)
        return losses
