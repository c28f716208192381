"""Two small networks in turn. The second sees so little that a few dozen emitter types teach it."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import (
    Activations,
    Array,
    Arrays,
    Backend,
    Dataset,
    Unfit,
    add_prefix,
    setting,
    split_by_prefix,
)
from jamscope_plugins.backbones.mlp import MLP

LABEL_PREFIX = "label/"  # how the names of the label network's weights begin
# A direct value is familiar up to this share of its training range beyond either end. The share
# is empirical: it keeps a value just past the most extreme example from counting as strange.
RANGE_MARGIN = 0.2
BATCH = 4096  # examples through the modulation network at once, which bounds the memory


@attrs.frozen(kw_only=True)
class Staged(MLP):
    """One `mlp` names the modulations, and a second gives the label from them and a few inputs.

    Those inputs are the first `direct` values. The second network has one layer of `label_width`,
    an L1 penalty of `label_penalty` and the `label_noise`. Together they leave it no room to
    memorise the exceptions in a library.

    The embedding also tells how far the direct values lie outside those of training, which a
    distance over all values would hardly notice.
    """

    name = "staged"
    widths: tuple[int, ...] = setting((128, 64), at_least=1, at_most=8192)
    label_noise: float = setting(0.6, at_least=0, at_most=1)
    direct: int = setting(3, at_least=0)
    label_width: int = setting(64, at_least=1, at_most=8192)
    label_penalty: float = setting(5e-3, at_least=0)
    label_steps: int = setting(6000, at_least=0)

    def fit(
        self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator
    ) -> Arrays:
        modulations = {name: wanted for name, wanted in train.targets.items() if name != "label"}
        if train.features.ndim != 2 or not modulations:
            raise Unfit(
                "staged needs rows of values, and targets besides the label, such as modulations"
            )
        if self.direct > train.features.shape[1]:
            raise Unfit(f"staged is given {train.features.shape[1]} values: lower its direct")
        modulation_train = Dataset(train.features, modulations)
        modulation_weights = self._modulation_mlp.fit(modulation_train, None, backend, rng)
        modulation_network = self._modulation_mlp.bind(modulation_weights, backend)

        label_train = self._label_dataset(train, modulation_network, backend)
        label_validation = None
        if validation:
            label_validation = self._label_dataset(validation, modulation_network, backend)
        label_weights = self._label_mlp.fit(label_train, label_validation, backend, rng)
        label_weights["range"] = self._familiar_range(train.features)
        return modulation_weights | add_prefix(LABEL_PREFIX, label_weights)

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        xp = backend.xp
        label_weights, modulation_weights = split_by_prefix(LABEL_PREFIX, weights)
        low, high = map(backend.asarray, label_weights.pop("range"))
        modulation_network = self._modulation_mlp.bind(modulation_weights, backend)
        label_network = self._label_mlp.bind(label_weights, backend)

        def activate(features: Array) -> Activations:
            modulations = modulation_network(features)
            label_inputs = self._label_inputs(features, modulations, backend)
            labels = label_network(label_inputs)
            direct_values = label_inputs[:, : self.direct]
            overshoot = direct_values - xp.minimum(xp.maximum(direct_values, low), high)
            parts = [backend.asarray(modulations.embedding), overshoot]
            embedding = backend.numpy(xp.concat(parts, axis=1))
            return Activations(embedding, modulations.heads | labels.heads)

        return activate

    @property
    def _modulation_mlp(self) -> MLP:
        shared_settings = {name: getattr(self, name) for name in attrs.fields_dict(MLP)}
        return attrs.evolve(MLP(**shared_settings), label_noise=0.0)

    @property
    def _label_mlp(self) -> MLP:
        return attrs.evolve(
            self._modulation_mlp,
            widths=(self.label_width,),
            min_steps=self.label_steps,
            regularisation="l1",
            penalty=self.label_penalty,
            label_noise=self.label_noise,
        )

    def _label_dataset(
        self, data: Dataset, modulation_network: Callable[[Array], Activations], backend: Backend
    ) -> Dataset:
        """The examples that have a label, as the label network sees them."""
        labelled = data[data.targets["label"].any(axis=1)]
        inputs = []
        for rows in np.array_split(labelled.features, len(labelled) // BATCH + 1):
            features = backend.asarray(rows)
            label_inputs = self._label_inputs(features, modulation_network(features), backend)
            inputs.append(backend.numpy(label_inputs))
        return Dataset(np.concatenate(inputs), {"label": labelled.targets["label"]})

    def _label_inputs(self, features: Array, modulations: Activations, backend: Backend) -> Array:
        """(N, direct + classes): the direct values, then each modulation's probability."""
        xp = backend.xp
        direct_values = xp.astype(features[:, : self.direct], xp.float32)
        logits = [
            backend.asarray(modulations.heads[target]) for target in sorted(modulations.heads)
        ]
        probabilities = [xp.exp(backend.log_softmax(each)) for each in logits]
        return xp.concat([direct_values, *probabilities], axis=1)

    def _familiar_range(self, features: np.ndarray) -> np.ndarray:
        """(2, direct): the lowest and the highest that each direct value may be."""
        low, high = np.quantile(features[:, : self.direct], [0, 1], axis=0)
        margin = RANGE_MARGIN * (high - low)
        return np.array([low - margin, high + margin], np.float32)
