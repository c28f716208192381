"""How the paper chooses its two networks, on validation lists alone.

Each public function gives the paragraphs of one section.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import attrs

from benchmarks.markdown import percent, table
from benchmarks.pulse_paper import runs
from benchmarks.pulse_paper.size import PAPER_SEARCH_TYPES, PAPER_TYPES, VALIDATION_LISTS, Size
from benchmarks.shared import run_all
from jamscope import Workers
from jamscope.plugin import Pipeline
from jamscope_plugins.transforms import ACF, MFCC, Statistics

SEED = 0
SEARCH_POPULATION = 1  # seeds other emitter types than those of the later tables
MOST_LISTS = 28  # of a type, since there are some thirty networks to train
SEARCH_EPOCHS = 2  # the fewest in which the learning rate can decay
# Our Table 1, in the paper's order. The first value of each is where the search starts.
SEARCH = {
    "optimiser": ["adam", "sgd", "rmsprop", "adagrad"],
    "batch": [200, 100, 400],
    "dropout": [0.0, 0.2, 0.5],
    "widths": [(200,), (200, 200), (200, 200, 200)],
    "dense": [(), (400,), (400, 400)],
    "decay": [None, 1.0, 0.7],
    "inputs": [5, 3],
}
CHOSEN_BY_THE_PAPER = {
    "optimiser": "adam",
    "batch": 200,
    "widths": (200, 200),
    "dense": (400,),
    "inputs": 3,
}
# The paper's Table 2.
FEATURE_SETS = {
    "F1": (Statistics(),),
    "F2": (Statistics(), ACF()),
    "F3": (Statistics(), MFCC()),
    "F4": (Statistics(), ACF(), MFCC()),
}
# Our Table 3: each MLP's activation and its number of layers.
STRUCTURES = [("tanh", 2), ("relu", 2), ("tanh", 4), ("relu", 4)]
LAYER_WIDTH = 200


def lstm_search(size: Size, workers: Workers) -> Iterator[str]:
    """Tries the values of one setting at a time, and keeps the best for the later steps."""
    small = Size.of(round(size.types * PAPER_SEARCH_TYPES / PAPER_TYPES), size.lists)
    small = small.at_most(MOST_LISTS)
    pipeline = small.pipeline("paper_lstm", population=SEARCH_POPULATION)
    best = {name: values[0] for name, values in SEARCH.items()}
    rows = []
    for step, (name, values) in enumerate(SEARCH.items(), 1):
        variants = [_lstm_with(pipeline, **(best | {name: value})) for value in values]
        shares = [result.validation for result in _validate(variants, workers)]
        accuracies = dict(zip(values, shares, strict=True))
        best[name] = max(accuracies, key=accuracies.get)
        tried = [f"{_shown(value)}: {percent([share])}" for value, share in accuracies.items()]
        published = CHOSEN_BY_THE_PAPER.get(name, "not given")
        rows.append([step, f"`{name}`", "; ".join(tried), _shown(best[name]), _shown(published)])
    validation_count = small.seen_types * VALIDATION_LISTS
    yield "## Section 4.1: one setting at a time"
    yield (
        f"On {small.types} other types, for {SEARCH_EPOCHS} epochs of {small.training_lists:,} "
        f"lists, by accuracy on {validation_count:,} validation lists. "
        "A tie keeps the earlier value."
    )
    yield table(["step", "setting", "values and accuracies", "best here", "the paper's"], rows)


def features_and_structures(size: Size, workers: Workers) -> Iterator[str]:
    """Trains each MLP on each feature set."""
    size = size.at_most(MOST_LISTS)
    pipeline = size.pipeline("paper_mlp")
    rows = []
    for number, (activation, depth) in enumerate(STRUCTURES, 1):
        widths = (LAYER_WIDTH,) * depth
        backbone = attrs.evolve(pipeline.backbone, activation=activation, widths=widths)
        variants = [
            attrs.evolve(pipeline, backbone=backbone, transforms=feature_set)
            for feature_set in FEATURE_SETS.values()
        ]
        cells = [
            f"{percent([result.training])} / {percent([result.validation])}"
            for result in _validate(variants, workers)
        ]
        rows.append([f"{number}: {depth}×{LAYER_WIDTH}, {activation}", *cells])
    validation_count = size.seen_types * VALIDATION_LISTS
    yield "## Table 4: features and structures"
    yield (
        f"Accuracy on {size.training_lists:,} training / {validation_count:,} validation lists, "
        "at the best epoch. The paper chose model 4 on F3."
    )
    yield table(["model", *FEATURE_SETS], rows)


def _lstm_with(pipeline: Pipeline, inputs: int, **backbone_settings: Any) -> Pipeline:
    [sequence] = pipeline.transforms
    backbone = attrs.evolve(pipeline.backbone, epochs=SEARCH_EPOCHS, **backbone_settings)
    return attrs.evolve(
        pipeline, transforms=(attrs.evolve(sequence, inputs=inputs),), backbone=backbone
    )


def _validate(pipelines: Sequence[Pipeline], workers: Workers) -> list[runs.Validation]:
    return run_all(workers, [partial(runs.validate, pipeline, SEED) for pipeline in pipelines])


def _shown(value: object) -> object:
    """Layers as their number. Without a `decay`, the learning rate falls as a cosine."""
    if value is None:
        return "cosine"
    return len(value) if isinstance(value, tuple) else value
