"""Any `torch.nn.Module` as a backbone. Its code stays in the plugin: a model stores only arrays."""

from typing import Any

import attrs
import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.contracts.stages import Network
from jamscope.types.activations import Activations
from jamscope.types.arrays import Array, Arrays, Weights, split_by_prefix
from jamscope.types.dataset import Dataset
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.workflows.training.descent import Descent

MODULE, HEAD, SHAPE = "module.", "head.", "shape"  # how the stored arrays' names begin


@attrs.frozen(kw_only=True)
class TorchBackbone(Descent):
    """A backbone that supplies `module`, and gets a linear layer for each target, and training."""

    backends = ("torch",)

    def module(self, shape: tuple[int, ...]) -> Any:
        """A new module for features (N, *shape). Its output, flattened, is the embedding."""
        raise NotImplementedError

    def fit(
        self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator
    ) -> Arrays:
        import torch

        shape = train.features.shape[1:]
        # Modules draw their first weights and their dropout from torch's own generator.
        with torch.random.fork_rng():
            torch.manual_seed(int(rng.integers(1 << 31)))
            module = self.module(shape).to(backend.device)
            width = _embedding_width(module, backend.asarray(train.features[:2]))
            initial = _module_arrays(module, backend) | _new_heads(width, train, rng)

            def network(
                weights: Weights, features: Array, key: Array | None
            ) -> tuple[dict[str, Array], Weights]:
                module.train(key is not None)
                embedding, buffers = _run_with(module, weights, features)
                return _logits(weights, embedding), buffers

            learnt = self.descend(network, initial, train, validation, backend, rng)
        return learnt | {SHAPE: np.array(shape)}

    def bind(self, weights: Arrays, backend: Backend) -> Network:
        tensors = {name: backend.asarray(array) for name, array in weights.items()}
        module = self.module(tuple(weights[SHAPE].tolist())).to(backend.device)
        _load(module, split_by_prefix(MODULE, tensors).prefixed, type(self).__name__)
        module.eval().requires_grad_(False)

        @backend.jit
        def activate(features: Array) -> Activations:
            embedding = module(features.float()).flatten(1)
            logits = _logits(tensors, embedding)
            heads = {target: backend.numpy(values) for target, values in logits.items()}
            return Activations(backend.numpy(embedding), heads)

        return activate


def _embedding_width(module: Any, features: Array) -> int:
    """This first pass also gives lazy layers their sizes."""
    try:
        output = module.eval()(features.float())
    except RuntimeError as error:
        shape = tuple(features.shape[1:])
        raise Unfit(f"the module cannot take features of the shape {shape}: {error}") from error
    return output.flatten(1).shape[1]


def _tensors(module: Any) -> Weights:
    """What it would save, with a tensor that several layers share only under its first name."""
    saved = module.state_dict(keep_vars=True)
    first_names = {id(tensor): name for name, tensor in reversed(saved.items())}
    return {name: saved[name] for name in first_names.values()}


def _load(module: Any, stored: Weights, plugin: str) -> None:
    message = f"{plugin} has other layers than it had in training: restore them, or train again"
    if stored.keys() != _tensors(module).keys():
        raise JamscopeError(message)
    try:
        module.load_state_dict(stored, strict=False)  # a shared tensor's other names are missing
    except RuntimeError as error:
        raise JamscopeError(message) from error


def _module_arrays(module: Any, backend: Backend) -> Arrays:
    """All in float32, even a count of batches, since an optimiser takes no other."""
    return {MODULE + name: backend.numpy(each.float()) for name, each in _tensors(module).items()}


def _new_heads(width: int, train: Dataset, rng: np.random.Generator) -> Arrays:
    """A kernel's variance is 1 / width, so that a logit varies as much as one input does."""
    heads = {}
    for target, wanted in train.targets.items():
        classes = wanted.shape[1]
        heads[f"{HEAD}kernel.{target}"] = rng.normal(0, width**-0.5, (width, classes))
        heads[f"{HEAD}bias.{target}"] = np.zeros(classes)
    return {name: array.astype(np.float32) for name, array in heads.items()}


def _run_with(module: Any, weights: Weights, features: Array) -> tuple[Array, Weights]:
    """The embedding under these weights, and the new values of those that are not learnt."""
    import torch

    learnt, kept = {}, {}
    for name, own in _tensors(module).items():
        if own.requires_grad:
            learnt[name] = weights[MODULE + name]
        else:  # a frozen layer's, or a buffer, which batch norm changes in place
            kept[name] = weights[MODULE + name].detach().to(own.dtype, copy=True)
    output = torch.func.functional_call(module, learnt | kept, features.float())
    return output.flatten(1), {MODULE + name: tensor.float() for name, tensor in kept.items()}


def _logits(weights: Weights, embedding: Array) -> dict[str, Array]:
    kernels = split_by_prefix(f"{HEAD}kernel.", weights).prefixed
    biases = split_by_prefix(f"{HEAD}bias.", weights).prefixed
    return {target: embedding @ kernels[target] + biases[target] for target in kernels}
