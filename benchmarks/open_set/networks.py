"""The slow part: simulating, and training networks. Each step is kept on disk, so a rerun resumes."""

import logging

import attrs
import numpy as np

import jamscope
from benchmarks.shared import CONFIG, kept
from jamscope.workflows.simulate import draw
from jamscope.workflows.training.extraction import extract
from jamscope.workflows.training.train import activate
from jamscope_plugins.backbones import imagenet

log = logging.getLogger("jamscope.benchmarks")
PAPER = CONFIG.pipeline("paper")
BACKEND = CONFIG.backend(PAPER.backbone)
TYPES = PAPER.known + PAPER.unknown
KNOWN = [each.name for each in PAPER.known]
SUMS = [each.name for each in PAPER.unknown]
JNRS_DB = range(-4, 15, 2)
PER_JNR = 20  # examples of each type
PENALTY = {"none": 0.0, "l1": 1e-5, "l2": 1e-4}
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


@attrs.frozen
class Source:
    """One set of examples. It holds all that they depend on, so that a changed setting is never served stale."""

    seed: int
    split: str
    scenario: object = PAPER.scenario
    transforms: tuple = PAPER.transforms
    types: tuple = TYPES

    def pictures(self):
        types = self.types if self.split == "test" else self.types[: len(KNOWN)]
        found = extract(PAPER, draw(self.scenario.plan(self.split, types, self.seed), self.split), BACKEND)
        return found.features, np.array([targets["label"] for targets in found.targets])


@attrs.frozen
class Run:
    """One trained network's activations: the two sets that deciders learn from, and tests with their true types."""

    labels: list
    fitting: jamscope.Activations
    calibration: jamscope.Activations
    tests: dict

    def evaluate(self, decider, test="test", types=None):
        activations, truth = self.tests[test]
        rows = np.isin(truth, types or truth)
        decision = decider.apply(decider.fit(self.fitting, self.calibration), activations[rows])
        given = np.where(decision.unknown, jamscope.UNKNOWN, np.array(self.labels)[decision.nearest])
        return jamscope.Evaluation("paper", decider.name, self.labels, truth[rows], given, decision.score)


def transfer(seed, regularisation="l2", withheld=(), *, sweep=False):
    """The `paper` pipeline's network. The frozen trunk sees each picture once, for all the heads."""
    sources = _sources(seed)
    for jnr in JNRS_DB if sweep else ():
        scenario = attrs.evolve(PAPER.scenario, jnr_db=(jnr, jnr), test=PER_JNR)
        sources[jnr] = Source(1000 * (seed + 1) + jnr, "test", scenario)
    return _transfer(_backbone(regularisation), sources, [name for name in KNOWN if name not in withheld])


def table_2(seed, regularisation):
    return _from_scratch(_backbone(regularisation, **TABLE_2), _sources(seed))


def _sources(seed):
    return {split: Source(seed, split) for split in ("train", "calibration", "test")}


def _backbone(regularisation, **settings):
    return attrs.evolve(PAPER.backbone, regularisation=regularisation, penalty=PENALTY[regularisation], **settings)


@kept
def _through_trunk(source, pretrained, stages):
    log.info("seed %d: the %s set, through ImageNet's stages", source.seed, source.split)
    pictures, truth = source.pictures()
    trunk = PAPER.backbone.trunk(imagenet.fetch(pretrained, stages), BACKEND)
    parts = [trunk(BACKEND.asarray(pictures[at : at + 8])) for at in range(0, len(pictures), 8)]
    embedding, maps = (np.concatenate([BACKEND.numpy(each) for each in column]) for column in zip(*parts, strict=True))
    return maps, truth, embedding


@kept
def _transfer(backbone, sources, labels):
    sets = {key: _through_trunk(each, backbone.pretrained, backbone.frozen_stages) for key, each in sources.items()}
    return _learn(backbone.head, sets, labels, sources["train"].seed)


@kept
def _from_scratch(backbone, sources):
    sets = {key: (*each.pictures(), None) for key, each in sources.items()}
    return _learn(backbone, sets, KNOWN, sources["train"].seed)


def _learn(backbone, sets, labels, seed):
    """Each of `sets` has the backbone's input, the true types, and the embedding if that is the trunk's."""
    log.info("seed %d: training on %d types, regularisation %s", seed, len(labels), backbone.regularisation)

    def dataset(features, truth, _):
        return jamscope.Dataset(features, {"label": (truth[:, None] == np.array(labels)).astype(np.float32)})

    train = dataset(*sets["train"])[np.isin(sets["train"][1], labels)]
    network = backbone.bind(backbone.fit(train, None, BACKEND, np.random.default_rng(seed)), BACKEND)
    found = {}
    for key, (features, truth, embedding) in sets.items():
        activations = activate(network, dataset(features, truth, None), BACKEND)
        found[key] = (activations if embedding is None else attrs.evolve(activations, embedding=embedding)), truth
    fitting, calibration = (each[np.isin(truth, labels)] for each, truth in map(found.pop, ("train", "calibration")))
    return Run(labels, fitting, calibration, found)
