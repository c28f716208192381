"""The slow part: simulating, and training. Each step is cached on disk, so a rerun resumes."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from benchmarks.shared import CONFIG, cached_on_disk
from jamscope import UNKNOWN, Activations
from jamscope.plugin import Dataset, Decider, Scenario, SignalType, Split, Transform, draw
from jamscope.workflows.metrics import Evaluation
from jamscope.workflows.training.extraction import extract
from jamscope.workflows.training.fitting import activations_of
from jamscope_plugins.backbones import imagenet
from jamscope_plugins.backbones.resnet import ResNet
from jamscope_plugins.deciders import Confidence

log = logging.getLogger("jamscope.benchmarks")
PAPER = CONFIG.pipeline("paper")
BACKEND = CONFIG.backend(PAPER)
KNOWN = [signal.name for signal in PAPER.known]
SUMS = [signal.name for signal in PAPER.unknown]
JNRS_DB = range(-4, 15, 2)
PER_JNR = 20  # examples of each type
SWEEP_SEED_STEP = 1000  # keeps the seeds of the JNR sweeps apart from each other
TRUNK_BATCH = 8  # pictures at once, which bounds the memory that their feature maps take
# The paper gives no weights, so these are ours: for the shallow head, and for the deep network.
PENALTIES = {"none": 0.0, "l1": 3e-4, "l2": PAPER.backbone.penalty}
TABLE_2_PENALTIES = {"none": 0.0, "l1": 1e-5, "l2": 1e-4}
# The network of the paper's Table 2, and how we train it.
TABLE_2 = {
    "pretrained": None,
    "stem": 64,
    "stem_kernel": 7,
    "stem_pool": True,
    "kernel": 5,
    "widths": (32, 64, 64, 128),
    "blocks": (3, 4, 6, 3),
    "norm_logits": True,
    "batch": 16,
    "epochs": 8,
    "learning_rate": 1e-3,
}

SetName = str | int  # a split, or the JNR in dB of a test set


class Inputs(NamedTuple):
    """The `features` (N, C, H, W) that a network learns from, and the true type (N,) of each.

    If they have come through the frozen trunk, `embedding` (N, D) is the trunk's.
    """

    features: np.ndarray
    truth: np.ndarray
    embedding: np.ndarray | None = None

    def dataset(self, labels: Sequence[str]) -> Dataset:
        one_hot = self.truth[:, None] == np.array(labels)
        return Dataset(self.features, {"label": one_hot.astype(np.float32)})


class Outputs(NamedTuple):
    """What a network makes of a set, and the true type (N,) of each example."""

    activations: Activations
    truth: np.ndarray

    def only(self, types: Sequence[str]) -> "Outputs":
        rows = np.isin(self.truth, types)
        return Outputs(self.activations[rows], self.truth[rows])


@attrs.frozen
class Source:
    """One set of examples. It is a key of the cache, so it holds all that they depend on."""

    seed: int
    split: Split
    scenario: Scenario = PAPER.scenario
    transforms: tuple[Transform, ...] = PAPER.transforms
    known: tuple[SignalType, ...] = PAPER.known
    unknown: tuple[SignalType, ...] = PAPER.unknown

    def pictures(self) -> Inputs:
        types = self.known + self.unknown if self.split == "test" else self.known
        windows = draw(self.scenario.plan(self.split, types, self.seed), self.split)
        extracted = extract(PAPER, windows, BACKEND)
        truth = np.array([targets["label"] for targets in extracted.targets])
        return Inputs(extracted.features, truth)


@attrs.frozen
class Run:
    """One trained network's activations: the two sets that deciders learn from, and the tests."""

    seed: int
    labels: list[str]
    fitting: Activations
    calibration: Activations
    tests: dict[SetName, Outputs]

    def evaluate(
        self, decider: Decider, test: SetName = "test", types: Sequence[str] = ()
    ) -> Evaluation:
        """On the test set's examples of these `types`, or else on all."""
        tested = self.tests[test].only(types) if types else self.tests[test]
        if isinstance(decider, Confidence):  # so that each run divides the labels in its own way
            decider = attrs.evolve(decider, seed=self.seed)
        state = decider.fit(self.fitting, self.calibration)
        decision = decider.apply(state, tested.activations)
        nearest = np.array(self.labels)[decision.nearest]
        given = np.where(decision.unknown, UNKNOWN, nearest)
        answers = given, decision.score, nearest
        return Evaluation("paper", decider.name, self.labels, tested.truth, *answers)


def transfer(seed: int, withheld: Sequence[str], *, regularisation: str, jnr_sweep: bool) -> Run:
    """The `paper` pipeline's network. `jnr_sweep` adds a test set at each of `JNRS_DB`."""
    sources = _sources(seed)
    if jnr_sweep:
        for jnr_db in JNRS_DB:
            scenario = attrs.evolve(PAPER.scenario, jnr_db=(jnr_db, jnr_db), test=PER_JNR)
            sources[jnr_db] = Source(SWEEP_SEED_STEP * (seed + 1) + jnr_db, "test", scenario)
    labels = [name for name in KNOWN if name not in withheld]
    return _train_head(_backbone(regularisation), sources, labels)


def from_scratch(seed: int, regularisation: str) -> Run:
    """The network of the paper's Table 2."""
    backbone = attrs.evolve(
        _backbone(regularisation), penalty=TABLE_2_PENALTIES[regularisation], **TABLE_2
    )
    return _train_whole(backbone, _sources(seed))


def _sources(seed: int) -> dict[SetName, Source]:
    return {split: Source(seed, split) for split in ("train", "calibration", "test")}


def _backbone(regularisation: str) -> ResNet:
    penalty = PENALTIES[regularisation]
    return attrs.evolve(PAPER.backbone, regularisation=regularisation, penalty=penalty)


@cached_on_disk
def _through_trunk(source: Source, backbone: ResNet) -> Inputs:
    """The frozen trunk sees each picture once, for all the heads."""
    log.info("seed %d: the %s set, through ImageNet's stages", source.seed, source.split)
    pictures = source.pictures()
    trunk = backbone.trunk(imagenet.fetch(backbone.pretrained, backbone.frozen_stages), BACKEND)
    embeddings = []
    last_maps = []
    for start in range(0, len(pictures.features), TRUNK_BATCH):
        outputs = trunk(BACKEND.asarray(pictures.features[start : start + TRUNK_BATCH]))
        embeddings.append(BACKEND.numpy(outputs.embedding))
        last_maps.append(BACKEND.numpy(outputs.last_maps))
    return Inputs(np.concatenate(last_maps), pictures.truth, np.concatenate(embeddings))


@cached_on_disk
def _train_head(backbone: ResNet, sources: dict[SetName, Source], labels: list[str]) -> Run:
    sets = {name: _through_trunk(source, PAPER.backbone) for name, source in sources.items()}
    return _train(backbone.head, sets, labels, sources["train"].seed)


@cached_on_disk
def _train_whole(backbone: ResNet, sources: dict[SetName, Source]) -> Run:
    sets = {name: source.pictures() for name, source in sources.items()}
    return _train(backbone, sets, KNOWN, sources["train"].seed)


def _train(backbone: ResNet, sets: dict[SetName, Inputs], labels: list[str], seed: int) -> Run:
    message = "seed %d: training on %d types, regularisation %s"
    log.info(message, seed, len(labels), backbone.regularisation)
    is_taught = np.isin(sets["train"].truth, labels)
    train = sets["train"].dataset(labels)[is_taught]
    weights = backbone.fit(train, None, BACKEND, np.random.default_rng(seed))
    network = backbone.bind(weights, BACKEND)

    outputs = {}
    for name, inputs in sets.items():
        activations = activations_of(network, inputs.dataset(labels), BACKEND)
        if inputs.embedding is not None:
            activations = attrs.evolve(activations, embedding=inputs.embedding)
        outputs[name] = Outputs(activations, inputs.truth)
    fitting = outputs.pop("train").only(labels).activations
    calibration = outputs.pop("calibration").only(labels).activations
    return Run(seed, labels, fitting, calibration, tests=outputs)
