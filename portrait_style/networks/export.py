"""Torch networks to ONNX files and back.

A file keeps the torch parameter names and unfolded batch norms, so training can go on from it.
"""

import copy
import json
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from google.protobuf.message import DecodeError
from onnx import numpy_helper
from torch import Tensor, nn

from portrait_style.files import write_file
from portrait_style.logs import silenced
from portrait_style.onnx_files import damaged, fingerprint_of, read_model
from portrait_style.runtime import METADATA_KEY, WEIGHTS_FORMAT, read_description

# An example input, and the axes along which it may vary.
Example = tuple[Tensor, Sequence[int]]


def export_network(network: nn.Module, examples: Sequence[Example], path: Path, model: str, **facts: Any) -> None:
    """Write `network` with its matrices as fp16. `facts` go into the file's description."""
    network = copy.deepcopy(network).to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    with silenced(logging.WARNING), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            tuple(example for example, _ in examples),
            dynamic_shapes=tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _, axes in examples),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
        assert program is not None
        stored = set(network.state_dict())
        onnxscript.optimizer.inline(program.model)
        onnxscript.optimizer.fold_constants(
            program.model,
            onnx_shape_inference=True,
            should_fold=lambda node: False if any(value and value.name in stored for value in node.inputs) else None,
        )
        onnxscript.optimizer.remove_unused_nodes(program.model)
    proto = program.model_proto
    _strip_tracing_notes(proto.graph)
    _store_as_half(proto.graph, stored)
    fingerprint = fingerprint_of(proto.graph.SerializeToString())
    description = {"format": WEIGHTS_FORMAT, "model": model, "fingerprint": fingerprint, **facts}
    onnx.helper.set_model_props(proto, {METADATA_KEY: json.dumps(description)})
    write_file(path, proto.SerializeToString())


def read_export(path: Path, model: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors of an exported file by their torch names, and its description."""
    try:
        proto = onnx.load_model_from_string(read_model(path))
    except DecodeError:
        raise damaged(path) from None
    description = read_description({entry.key: entry.value for entry in proto.metadata_props}, path, model)
    return {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in proto.graph.initializer}, description


def _strip_tracing_notes(graph: onnx.GraphProto) -> None:
    """They hold stack traces, with the paths of the machine that exported."""
    graph.ClearField("value_info")
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")


def _store_as_half(graph: onnx.GraphProto, names: set[str]) -> None:
    """Vectors stay fp32: they are small, and a batch norm's variance can leave fp16's range."""
    halved = set()
    for tensor in graph.initializer:
        if tensor.name in names and len(tensor.dims) > 1:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), tensor.name))
            halved.add(tensor.name)
    for node in graph.node:
        node.input[:] = [f"{name}.float" if name in halved else name for name in node.input]
    casts = [
        onnx.helper.make_node("Cast", [name], [f"{name}.float"], to=onnx.TensorProto.FLOAT) for name in sorted(halved)
    ]
    nodes = [*casts, *graph.node]
    graph.ClearField("node")
    graph.node.extend(nodes)
