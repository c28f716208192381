"""What each kind of component must do. A component is a frozen attrs class with a `name`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from jamscope.config.pipeline import SignalType
    from jamscope.data.batch import Batch
    from jamscope.data.files import ReadOptions
    from jamscope.iq.scene import Scene
    from jamscope.learning.activations import Activations, Decision
    from jamscope.learning.dataset import Dataset
    from jamscope.model.verdict import Verdict

Array = Any  # a backend's own array, on its device
Arrays = dict[str, np.ndarray]  # what fitting returns, and applying takes
Weights = dict[str, Array]
Split = Literal["train", "fit", "calibration", "test", "bench", "export"]


class Example(Protocol):
    """One window of samples, or one list of pulses."""

    @property
    def targets(self) -> Mapping[str, str]:
        """Its true `label`, and any other named targets; empty where nobody knows them."""

    @property
    def layout(self) -> object:
        """Examples whose layouts are equal can share a batch."""

    def __len__(self) -> int:
        """How many samples or pulses it holds."""

    def labelled(self, label: str) -> Example:
        """The same example, with this as its true label."""

    def locate(self) -> dict[str, Any]:
        """The verdict's keys that say where it is in its recording."""

    def draw(self, axes: Axes) -> None: ...

    def write(self, folder: Path, index: int) -> None:
        """Saves it, with its targets, in a form that `--data` reads back."""


class Recording(Protocol):
    """An opened file, from which nothing has been loaded yet."""

    @property
    def name(self) -> str: ...

    @property
    def labelled(self) -> Sequence[tuple[range, str]]:
        """The spans to which the file itself gives a label."""

    @property
    def rate(self) -> float:
        """Samples in a second."""

    def __len__(self) -> int: ...

    def draw(self, axes: Axes) -> None:
        """An overview of all of it, against seconds, in bounded time and memory."""


class Generator(Protocol):
    name: str

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        """One complex value for each of `scene.time`, at any level, without noise."""


class Scenario(Protocol):
    name: str

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Sequence[Callable[[], Example]]:
        """A function for each of the split's examples, which makes it. `count` is per type."""

    def check(self, recording: Recording) -> None:
        """Raises JamscopeError, with the cause, if it cannot take the recording."""

    def cut(self, recording: Recording, span: range | None = None) -> Iterator[Example]:
        """The examples in a recording, or in a span of it, in order."""

    def demonstrate(self, types: Sequence[SignalType], seed: int, folder: Path) -> Path:
        """Writes one short recording in which the types take turns, and returns its path."""


class Reader(Protocol):
    name: str
    formats: tuple[str, ...]  # the values of --format that it understands

    def accepts(self, path: Path, options: ReadOptions) -> bool: ...

    def open(self, path: Path, options: ReadOptions) -> Recording: ...


class Transform(Protocol):
    name: str

    def apply(self, batch: Batch) -> Array:
        """Features (examples, channels, ...). Those of several transforms are joined by channel."""


class Backbone(Protocol):
    name: str
    backends: tuple[str, ...]  # the backends that it runs on; empty for any

    def fit(self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator) -> Arrays: ...

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        """The trained network, as a function of a batch of features."""


class Decider(Protocol):
    name: str

    def fit(self, fitting: Activations, calibration: Activations) -> Arrays:
        """Learns from two disjoint sets of known examples."""

    def apply(self, state: Arrays, activations: Activations) -> Decision: ...


class Inspector(Protocol):
    name: str

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> Sequence[Mapping[str, Any]]:
        """Fields to add to each verdict. Giving a `label` before the backbone skips the network."""


class Optimiser(Protocol):
    weights: Weights

    def step(self, learning_rate: float, *data: Array) -> float:
        """Takes one gradient step, and returns the loss."""


class Backend(Protocol):
    """The few operations that kernels and networks are written against. Pictures are NCHW."""

    name: str

    @property
    def xp(self) -> Any:
        """A namespace that follows the Python array API standard."""

    def on(self, device: str) -> Backend:
        """This backend on `auto`, `cpu` or `cuda`. A missing device is an error."""

    def asarray(self, array: np.ndarray) -> Array: ...

    def numpy(self, array: Array) -> np.ndarray: ...

    def frames(self, x: Array, length: int, hop: int) -> Array:
        """(..., samples) to (..., frames, length)."""

    def power(self, z: Array) -> Array:
        """|z|²."""

    def conv(self, x: Array, kernel: Array, bias: Array | None, stride: int) -> Array:
        """A 2-D correlation, padded with kernel // 2 zeros on every side."""

    def batch_norm(self, x: Array, scale: Array, shift: Array, epsilon: float) -> tuple[Array, Array, Array]:
        """`x` standardised by channel, and the batch's means and variances."""

    def max_pool(self, x: Array) -> Array:
        """Over 3×3, with stride 2 and padding 1."""

    def relu(self, x: Array) -> Array: ...

    def log_softmax(self, x: Array) -> Array: ...

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The same function of arrays, made as fast as may be, without gradients."""

    def adam(self, loss: Callable[..., tuple[Array, Weights]], weights: Arrays) -> Optimiser:
        """`loss(weights, *data)` gives the loss, and new values for the weights that are not learnt."""
