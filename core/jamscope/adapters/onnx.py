"""A model's network as an ONNX file, for other runtimes."""

import io
import json
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.io.writing import FileKind, check_output, writing
from jamscope.model.model import Model
from jamscope.types.arrays import Array
from jamscope.types.dataset import HIDDEN
from jamscope.types.errors import JamscopeError, describe
from jamscope.workflows.simulate import run_plan

PRODUCER = "jamscope"
# An ONNX file opens with its format's version, and then the name of what made it.
ONNX = FileKind("ONNX file", (".onnx",), rb"(?s)\A\x08.\x12\x08" + PRODUCER.encode())
OPSET = 17  # which runtimes have had since 2022
# It is traced on so many examples, and checked on more: a trace can take a size, or a value that
# passed through NumPy, for a constant. The tolerance is far over float32's rounding.
TRACED, CHECKED, TOLERANCE = 2, 3, 1e-3


def export(model: Model, out: str | Path) -> None:
    """Writes a model's network as ONNX.

    The input is `features`. The outputs are `embedding`, `logits`, and `TARGET_logits` for each
    other target.

    The detector, the transforms and the decider are not in it.
    """
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise JamscopeError(
            'export needs an extra: run pip install ".[onnx]" in jamscope\'s folder'
        ) from error
    if model.gates:
        raise JamscopeError(
            f"{model.name} has enrolled types, which are no part of its network: "
            "export the model that they were added to, or train on all types"
        )
    check_output(Path(out), ONNX)
    targets = [name for name in model.vocabulary if not name.startswith(HIDDEN)]
    pipeline = model.pipeline
    plan = pipeline.scenario.plan("export", pipeline.taught[:1], model.seed, TRACED + CHECKED)
    features = model.features(run_plan(plan))
    wanted = model.network(model.backend.asarray(features[TRACED:])).logits
    problem = f"the backbone {pipeline.backbone.name} cannot be written as ONNX"
    try:
        traced = _traced(model, features[:TRACED], targets)
        session = onnxruntime.InferenceSession(traced)
        [logits] = session.run(["logits"], {"features": features[TRACED:]})
    except Exception as error:  # a plugin's network can fail in any way
        raise JamscopeError(f"{problem}: {describe(error).splitlines()[0]}") from error
    if logits.shape != wanted.shape or not np.allclose(logits, wanted, TOLERANCE, TOLERANCE):
        raise JamscopeError(f"{problem}: it would give other logits. Use only torch's operations")
    graph = onnx.load_from_string(traced)
    graph.producer_name = PRODUCER
    graph.producer_version = version("jamscope")
    classes = {_output_name(target): json.dumps(model.vocabulary[target]) for target in targets}
    onnx.helper.set_model_props(graph, classes)
    with writing(Path(out), ONNX) as file:
        file.write(graph.SerializeToString())


def _traced(model: Model, features: np.ndarray, targets: list[str]) -> bytes:
    import torch

    backend = model.config.backend(model.pipeline, "torch").on("cpu")
    network = model.network_on(_tracing(backend))

    class Network(torch.nn.Module):  # type: ignore[misc]
        def forward(self, features: Array) -> tuple[Array, ...]:
            activations = network(features)
            return activations.embedding, *(activations.heads[target] for target in targets)

    outputs = ["embedding", *map(_output_name, targets)]
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of each shape that tracing takes as constant
        torch.onnx.export(
            Network(),
            (backend.asarray(features),),
            file,
            input_names=["features"],
            output_names=outputs,
            dynamic_axes={name: {0: "examples"} for name in ("features", *outputs)},
            opset_version=OPSET,
            dynamo=False,
        )
    return file.getvalue()


def _tracing(backend: Backend) -> Backend:
    """The same backend, but that results stay tensors, so that a trace can follow them."""
    torch_backend: Any = type(backend)

    class Tracing(torch_backend):  # type: ignore[misc]
        def asarray(self, array: Array) -> Array:
            return super().asarray(array) if isinstance(array, np.ndarray) else array

        def numpy(self, array: Array) -> Array:
            return array

    return Tracing()


def _output_name(target: str) -> str:
    return "logits" if target == "label" else f"{target}_logits"
