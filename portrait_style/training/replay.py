"""Runs a training step as a CUDA graph. These networks are small, so launching kernels one by one starves the GPU."""

from collections.abc import Callable

import torch

from portrait_style.training.task import Statistics

# Optimizers, cuDNN and torch.compile set themselves up during the first steps, which a graph cannot hold.
EAGER_STEPS = 3


class ReplayedStep:
    def __init__(self, step: Callable[[], Statistics]) -> None:
        self._step = step
        self._stream = torch.cuda.Stream()
        self._graph = torch.cuda.CUDAGraph()
        self._calls = 0
        self._statistics: Statistics = {}

    def __call__(self) -> Statistics:
        self._calls += 1
        if self._calls <= EAGER_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                statistics = self._detached_step()
            torch.cuda.current_stream().wait_stream(self._stream)
            return statistics
        if self._calls == EAGER_STEPS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._statistics = self._detached_step()
        self._graph.replay()
        return self._statistics

    def _detached_step(self) -> Statistics:
        return {name: value.detach() for name, value in self._step().items()}
