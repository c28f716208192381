"""What each kind of component must do. A component is a frozen attrs class with a `name`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

import numpy as np

if TYPE_CHECKING:
    from jamscope.config.pipeline import SignalType
    from jamscope.data.batch import Batch
    from jamscope.data.files import ReadOptions
    from jamscope.data.remarks import Remark
    from jamscope.iq.scene import Scene
    from jamscope.learning.activations import Activations, Decision
    from jamscope.learning.dataset import Dataset
    from jamscope.model.model import Model
    from jamscope.model.verdict import Verdict

Array = Any  # a backend's own array, on its device
Arrays = dict[str, np.ndarray]  # what fitting returns, and applying takes
Weights = dict[str, Array]
Piece = Callable[[], Iterable["Example | Remark"]]
Split = Literal["train", "support", "fit", "calibration", "test", "bench", "export"]
Method = Literal["adam", "sgd", "rmsprop", "adagrad"]


class Example(Protocol):
    """One window of samples, or one list of pulses."""

    @property
    def targets(self) -> Mapping[str, str]:
        """Its true `label`, and any other named targets; empty where nobody knows them."""

    @property
    def layout(self) -> object:
        """Examples whose layouts are equal can share a batch."""

    @property
    def origin(self) -> str:
        """Its recording or its emitter. Examples of one origin are too alike to test each other."""

    def __len__(self) -> int:
        """How many samples or pulses it holds."""

    def labelled(self, label: str) -> Example:
        """The same example, with this as its true label."""

    def locate(self) -> dict[str, Any]:
        """The verdict's keys that say where it is in its recording."""

    def draw(self) -> str:
        """A small picture, as a data: URL."""

    def write(self, folder: Path, index: int) -> None:
        """Saves it, with its targets, in a form that `--data` reads back."""


class Recording(Protocol):
    """An opened file. Its length and its spans count samples or pulses."""

    @property
    def name(self) -> str: ...

    @property
    def labelled(self) -> Sequence[tuple[range, str]]:
        """The spans to which the file itself gives a label."""

    def __len__(self) -> int: ...

    def summary(self) -> Summary:
        """A new, empty one."""


class Summary(Protocol):
    """What people are shown of one recording. It is given the verdicts in order."""

    @property
    def headings(self) -> Sequence[str]: ...

    @property
    def legend(self) -> str: ...

    def add(self, verdict: Verdict) -> None: ...

    def headline(self) -> str: ...

    def rows(self) -> list[list[str]]: ...

    def overview(self, labels: Sequence[str]) -> str | None:
        """A picture of the whole recording, as a data: URL, made in bounded time and memory."""

    def pictures(self, scenario: Scenario) -> Mapping[int, str]:
        """Those of the rows that have one, by number."""


class Generator(Protocol):
    name: str

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        """One complex value for each of `scene.time`, at any level, without noise."""


class Modulation(Protocol):
    """The generator of pulse lists."""

    name: str

    def pattern(self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator) -> np.ndarray:
        """A value in [−1, 1] for each of the pulse numbers (lists, pulses).

        `design` draws the same for every list of one emitter, and `chance` draws afresh.
        """


class Scenario(Protocol):
    name: str

    def taught(self, known: Sequence[SignalType]) -> Sequence[SignalType]:
        """The labelled types that it makes of a pipeline's `known` generators."""

    def caveat(self) -> str | None:
        """What people must be told whenever they are shown the labels that it simulates."""

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Sequence[Callable[[], Sequence[Example]]]:
        """Functions that each make a few of the split's examples. `count` is per type.

        Examples of `support` have no label. They teach the other targets, beside the user's data too.
        """

    def vary(self, split: Split, examples: Iterable[Example], seed: int) -> Iterable[Example]:
        """What the backbone learns from, given simulated or recorded examples."""

    def marks(self, example: Example, verdict: Verdict) -> Mapping[str, bool]:
        """Further things for `evaluate` to count, and whether each holds here."""

    def check(self, recording: Recording) -> None:
        """Raises JamscopeError if it cannot take the recording; Unfit if that is of another kind."""

    def cut(self, recording: Recording, span: range | None = None) -> Iterator[Example]:
        """The examples in a recording, or in a span of it, in order."""

    def demonstrate(self, types: Sequence[SignalType], seed: int, folder: Path) -> Path:
        """Writes one short recording in which the types take turns, and returns its path."""


@runtime_checkable
class Divider(Protocol):
    """A scenario that lets workers cut a recording for themselves. Any other's examples are sent to them."""

    def divide(self, recording: Recording) -> Iterable[Piece | None]:
        """Functions that each cut a few examples, in order. A live recording gives None before it waits for more."""


class Reader(Protocol):
    name: str
    formats: tuple[str, ...]  # the values of --format that it understands

    def accepts(self, path: Path, options: ReadOptions) -> bool: ...

    def open(self, path: Path, options: ReadOptions) -> Recording | list[Recording]:
        """A list, for a file that holds several."""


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


@runtime_checkable
class Learner(Protocol):
    """An inspector that first learns from the labelled examples. The model stores what it learnt."""

    name: str

    def fit(self, batches: Iterable[Batch]) -> Arrays: ...

    def bind(self, memory: Arrays) -> Inspector: ...


@runtime_checkable
class Student(Protocol):
    """An inspector that learns from the trained model, on examples that it simulates for itself.

    A model that was trained on recordings has taught it nothing, and binds it with no arrays.
    """

    name: str

    def study(self, model: Model, count: int | None = None) -> Arrays:
        """`count` is as in `Scenario.plan`."""

    def bind(self, memory: Arrays) -> Inspector: ...


class Optimiser(Protocol):
    weights: Weights

    def step(self, learning_rate: float, *data: Array) -> float:
        """Takes one gradient step, and returns the loss."""


class Backend(Protocol):
    """The few operations that kernels and networks are written against. Pictures are NCHW."""

    name: str

    def __hash__(self) -> int: ...

    @property
    def device(self) -> str:
        """`cpu` or `cuda`."""

    @property
    def xp(self) -> Any:
        """A namespace that follows the Python array API standard."""

    @property
    def block(self) -> int:
        """How many values it is best given at once: what stays in a processor's cache, or what fills a GPU."""

    def on(self, device: str) -> Backend:
        """This backend on `auto`, `cpu` or `cuda`. A missing device is an error."""

    def init_thread(self) -> None:
        """Called once by each of several threads that will use the backend side by side."""

    def padded(self, count: int) -> int:
        """The size to which a batch of `count` is filled up. A backend that compiles for each shape wants few."""

    def asarray(self, array: np.ndarray) -> Array: ...

    def numpy(self, array: Array) -> np.ndarray: ...

    def complex(self, rails: Array) -> Array:
        """float32 (..., 2) to complex64 (...)."""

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

    def lstm(self, x: Array, kernel: Array, recurrent: Array, bias: Array) -> Array:
        """(N, steps, inputs) to (N, steps, width). The weights' rows are the gates i, f, g and o."""

    def dropout(self, x: Array, rate: float, key: Array) -> Array:
        """Zeroes this share of `x` and scales up the rest. `key` is a whole number that seeds the choice."""

    def relu(self, x: Array) -> Array: ...

    def log_softmax(self, x: Array) -> Array: ...

    def jit(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The same function of arrays, made as fast as may be, without gradients."""

    def optimiser(
        self, method: Method, loss: Callable[..., tuple[Array, Weights]], weights: Arrays, clip: float | None
    ) -> Optimiser:
        """`loss(weights, *data)` gives the loss, and new values for the weights that are not learnt.

        A gradient whose norm is over `clip` is scaled down to it. `sgd` has a momentum of 0.9.
        """
