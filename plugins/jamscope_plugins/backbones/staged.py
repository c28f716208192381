"""Two small networks in turn. The second sees so little that a few dozen emitter types can teach it."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import Activations, Array, Arrays, Backend, Dataset, Unfit, setting
from jamscope_plugins.backbones.mlp import MLP

SECOND = "label/"  # how the names of the second network's weights begin
MARGIN = 0.2  # of a direct value's range in training, on either side


@attrs.frozen(kw_only=True)
class Staged(MLP):
    """An `mlp` names the modulations; a second gives the label from them and from the first `direct` values.

    The second has one layer of `label_width`, an L1 penalty of `label_penalty` and the `doubt`. Together
    they leave it no room to memorise the exceptions in a library. The embedding also tells how far the direct
    values lie outside those of training, which a distance over all values would hardly notice.
    """

    name = "staged"
    widths: tuple[int, ...] = setting((128, 64), at_least=1, at_most=8192)
    doubt: float = setting(0.6, at_least=0, at_most=1)
    direct: int = setting(3, at_least=0)
    label_width: int = setting(64, at_least=1, at_most=8192)
    label_penalty: float = setting(5e-3, at_least=0)
    label_steps: int = setting(6000, at_least=0)

    def fit(self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator) -> Arrays:
        others = {name: wanted for name, wanted in train.targets.items() if name != "label"}
        if train.features.ndim != 2 or not others:
            raise Unfit("staged needs rows of values, and targets besides the label, such as modulations")
        first = self._first.fit(Dataset(train.features, others), None, backend, rng)
        network = self._first.bind(first, backend)

        def narrowed(data: Dataset) -> Dataset:
            data = data[data.targets["label"].any(axis=1)]
            blocks = map(backend.asarray, np.array_split(data.features, len(data) // 4096 + 1))
            clues = [self._clues(block, network(block), backend) for block in blocks]
            return Dataset(np.concatenate(clues), {"label": data.targets["label"]})

        second = self._second.fit(narrowed(train), validation and narrowed(validation), backend, rng)
        low, high = np.quantile(train.features[:, : self.direct], [0, 1], axis=0)
        second["range"] = np.array([low - MARGIN * (high - low), high + MARGIN * (high - low)], np.float32)
        return first | {SECOND + name: each for name, each in second.items()}

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        own = {name.removeprefix(SECOND): each for name, each in weights.items() if name.startswith(SECOND)}
        first = self._first.bind({name: each for name, each in weights.items() if not name.startswith(SECOND)}, backend)
        (low, high), second = own.pop("range"), self._second.bind(own, backend)

        def activate(features: Array) -> Activations:
            named = first(features)
            clues = self._clues(features, named, backend)
            beyond = (direct := clues[:, : self.direct]) - np.clip(direct, low, high)
            return Activations(np.hstack([named.embedding, beyond]), named.heads | second(backend.asarray(clues)).heads)

        return activate

    @property
    def _first(self) -> MLP:
        return attrs.evolve(MLP(**{name: getattr(self, name) for name in attrs.fields_dict(MLP)}), doubt=0.0)

    @property
    def _second(self) -> MLP:
        size = {"widths": (self.label_width,), "min_steps": self.label_steps, "doubt": self.doubt}
        return attrs.evolve(self._first, regularisation="l1", penalty=self.label_penalty, **size)  # type: ignore[arg-type]

    def _clues(self, features: Array, named: Activations, backend: Backend) -> np.ndarray:
        from scipy.special import softmax

        chances = [softmax(named.heads[name], axis=1) for name in sorted(named.heads)]
        return np.hstack([backend.numpy(features[:, : self.direct]), *chances])
