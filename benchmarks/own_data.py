"""Measures `train --data` on small sets, and a decider's cost: `python -m benchmarks.own_data`."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope.plugin import PulseList, Split, draw
from jamscope.workflows.evaluate import evaluate_on
from jamscope.workflows.metrics import Proportion

SEED = 2027
DEFAULTS = CONFIG.without_pipelines()
IMAGENET = 'backbone = { use = "resnet", pretrained = "timm/resnet18.a1_in1k" }'
RECORDINGS_PER_LABEL = 20
TESTS_PER_TYPE = 50
REPEATS = 5  # with other recordings each time
# What a user might record in place of some of `radar`'s labels, and its network has never seen.
NEW_LABELS = ("comb", "dense_false_targets")
DROPPED_LABELS = ("noise_fm", "vgpo", "smsp")
LIBRARY_SIZES = (30, 100, 400)  # emitter types
LIBRARY_PULSES = 1000  # in the one list that a library has of each type
NEW_TYPES = 1000  # that no library holds, with one test list each


@attrs.frozen
class Recipe:
    """One way to train. Without `labels`, it has the pipeline's own."""

    pipeline: str
    labels: Sequence[str] = ()
    from_scratch: bool = False
    config: jamscope.Config = DEFAULTS
    repeats: int = REPEATS


def decider_table() -> str:
    """The time to fit each decider, with its default settings, to each shipped model."""
    deciders = CONFIG.registry.all("decider")
    rows = []
    for name in ("radar", "gnss", "pulses"):
        model = jamscope.load(name, CONFIG)
        row = [name]
        for decider in deciders:
            started = time.perf_counter()
            decider.cls().fit(model.fitting, model.calibration)
            row.append(f"{time.perf_counter() - started:.2f}")
        rows.append(row)
    return table(["seconds to fit", *(decider.name for decider in deciders)], rows)


def recordings_table(folder: Path) -> str:
    """Trains on a few recordings of each label, and tests on all of the pipeline's types."""
    own_labels = [signal.name for signal in CONFIG.pipeline("radar").taught]
    other_labels = [*(name for name in own_labels if name not in DROPPED_LABELS), *NEW_LABELS]
    settings = folder / "engine.toml"
    settings.write_text(f"[pipelines.radar]\n{IMAGENET}")
    recipes = {
        "`radar`": Recipe("radar"),
        "`radar`, `--from-scratch`": Recipe("radar", from_scratch=True, repeats=1),
        "`radar`, from ImageNet": Recipe("radar", config=jamscope.Config(settings), repeats=1),
        "`radar`, other labels": Recipe("radar", other_labels),
        "`radar`, other labels, `--from-scratch`": Recipe(
            "radar", other_labels, from_scratch=True, repeats=1
        ),
        "`gnss`": Recipe("gnss"),
        "`gnss`, `--from-scratch`": Recipe("gnss", from_scratch=True, repeats=1),
    }
    rows = []
    for title, recipe in recipes.items():
        results = [_train_and_test(recipe, SEED + repeat) for repeat in range(recipe.repeats)]
        cells = [_pooled(results, name) for name in ("known_accuracy", "unknown_rejected")]
        rows.append([title, *cells])
    return table(["trained on", "its labels right", "other types `unknown`"], rows)


def _train_and_test(recipe: Recipe, seed: int) -> dict[str, Proportion]:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "recordings")
        jamscope.simulate(
            recipe.pipeline,
            data,
            types=recipe.labels,
            count=RECORDINGS_PER_LABEL,
            seed=seed,
            config=CONFIG,
        )
        model = jamscope.train(
            recipe.pipeline, data=data, from_scratch=recipe.from_scratch, config=recipe.config
        )
    return jamscope.evaluate(model, count=TESTS_PER_TYPE, seed=seed).shares()


def _pooled(results: Sequence[dict[str, Proportion]], name: str) -> str:
    shares = [result[name] for result in results]
    total = Proportion(sum(share.hits for share in shares), sum(share.count for share in shares))
    if len(shares) == 1:
        return str(total)
    return f"{total}, at worst {min(share.value for share in shares):.1%}"


def library_table(folder: Path) -> str:
    """Trains `pulses` on a library of emitters."""
    rows = []
    for size in LIBRARY_SIZES:
        data = folder / str(size)
        _write_library(data / "pulses.csv", size)
        model = jamscope.train("pulses", data=data, config=CONFIG)
        known_lists = _pulse_lists("test", types=size, population=SEED)
        known = evaluate_on(model, known_lists).shares()
        new_lists = _pulse_lists("test", types=NEW_TYPES, population=SEED + 1, test=1, exceptions=0)
        new = evaluate_on(model, new_lists).shares()
        rows.append([size, known["accuracy"], new["accuracy"], new["known_rejected"]])
    headings = [
        "types in the library",
        "those types right",
        "new types right",
        "new types called `unknown`",
    ]
    return table(headings, rows)


def _write_library(path: Path, size: int) -> None:
    """One list of each type, with its label and no modulation names."""
    lists = _pulse_lists("export", types=size, population=SEED, pulses=LIBRARY_PULSES, test=1)
    writer = CONFIG.pipeline("pulses").scenario.writer
    writer.write(map(_with_label_only, lists), path)


def _with_label_only(pulse_list: PulseList) -> PulseList:
    return attrs.evolve(pulse_list, targets={"label": pulse_list.targets["label"]})


def _pulse_lists(split: Split, **settings: Any) -> Iterator[PulseList]:
    pipeline = CONFIG.pipeline("pulses")
    scenario = attrs.evolve(pipeline.scenario, unseen=0, **settings)
    return draw(scenario.plan(split, pipeline.taught, SEED), split)


def main() -> None:
    print(decider_table(), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        print(recordings_table(Path(scratch)), end="\n\n")
        print(library_table(Path(scratch)))


if __name__ == "__main__":
    main()
