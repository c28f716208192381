"""Measures `train --data` on small sets, and a decider's cost: `python -m benchmarks.own_data`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope.plugin import PulseList, Split, draw
from jamscope.workflows.evaluate import evaluate_on

SEED = 2027
# Each is a line of the [pipelines.radar] table.
BACKBONES = {
    "from scratch": "",
    "transfer": 'backbone = { use = "resnet", pretrained = "timm/resnet18.a1_in1k" }',
}
RECORDINGS_PER_LABEL = 20
TESTS_PER_TYPE = 50
LIBRARY_SIZES = (30, 100, 400)  # emitter types
LIBRARY_PULSES = 1000  # in the one list that a library has of each type
NEW_TYPES = 1000  # that no library holds, with one test list each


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
    """Trains `radar` on a few recordings of each label."""
    data = folder / "radar"
    config_file = folder / "engine.toml"
    jamscope.simulate("radar", data, count=RECORDINGS_PER_LABEL, seed=SEED, config=CONFIG)
    rows = []
    for title, backbone in BACKBONES.items():
        config_file.write_text(f"[pipelines.radar]\n{backbone}")
        model = jamscope.train("radar", data=data, config=jamscope.Config(config_file))
        shares = jamscope.evaluate(model, count=TESTS_PER_TYPE, seed=SEED).shares()
        rows.append([title, shares["known_accuracy"], shares["unknown_rejected"]])
    return table(["`radar`", "known types right", "others `unknown`"], rows)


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
