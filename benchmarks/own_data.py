"""Measures `train --data` on small sets, and the cost of a decider: `python -m benchmarks.own_data`."""

import tempfile
import time
from pathlib import Path

import attrs

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope.workflows.simulate import draw

SEED = 2027
BACKBONES = {"from scratch": "", "transfer": 'backbone = { use = "resnet", pretrained = "timm/resnet18.a1_in1k" }'}


def recordings(folder):
    jamscope.simulate("radar", folder / "radar", count=20, seed=SEED, config=CONFIG)
    for name, line in BACKBONES.items():
        (folder / "engine.toml").write_text(f"[pipelines.radar]\n{line}")
        model = jamscope.train("radar", data=folder / "radar", config=jamscope.Config(folder / "engine.toml"))
        shares = jamscope.evaluate(model, count=50, seed=SEED).shares()
        yield name, shares["known_accuracy"], shares["unknown_rejected"]


def libraries(folder):
    """One list of 1,000 pulses for each type, with its label and no modulation names."""
    pipeline = CONFIG.pipeline("pulses")

    def lists(split, **changes):
        return draw(attrs.evolve(pipeline.scenario, unseen=0, **changes).plan(split, pipeline.taught, SEED), split)

    for types in (30, 100, 400):
        (data := folder / str(types)).mkdir()
        for index, each in enumerate(lists("export", types=types, population=SEED, pulses=1000, test=1)):
            attrs.evolve(each, targets={"label": each.targets["label"]}).write(data, index)
        model = jamscope.train("pulses", data=data, config=CONFIG)
        known = jamscope.evaluate_on(model, lists("test", types=types, population=SEED))
        new = jamscope.evaluate_on(model, lists("test", types=1000, population=SEED + 1, test=1, exceptions=0))
        yield types, known.shares()["accuracy"], new.shares()["accuracy"], new.shares()["known_rejected"]


def swaps():
    for name in ("radar", "gnss", "pulses"):
        model, row = jamscope.load(name, CONFIG), [name]
        for each in CONFIG.registry.all("decider"):
            started = time.perf_counter()
            each.cls().fit(model.fitting, model.calibration)
            row.append(f"{time.perf_counter() - started:.2f}")
        yield row


if __name__ == "__main__":
    print(table(["seconds to fit", *(each.name for each in CONFIG.registry.all("decider"))], swaps()), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        print(table(["`radar`", "known types right", "others `unknown`"], recordings(Path(scratch))), end="\n\n")
        headings = ["types in the library", "those types right", "new types right", "new types called `unknown`"]
        print(table(headings, libraries(Path(scratch))))
