"""The kinds that examples come from: generators, scenarios and readers."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.simulation import Generator, Modulation, Scenario
from jamscope.testing.materials import Materials, arrays_in
from jamscope.testing.subjects.subject import Outputs, Subject, Variant, array_fault
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.types.scene import Radar, Scene
from jamscope.workflows.simulate import run_plan

# Generators are tried on the radar pipeline's windows, at its highest rate and at a low one.
DURATION = 600e-6
WINDOW_LENGTHS = [240_000, 60_000] * 4
LISTS, PULSES = 3, 128
JUNK_BYTES = 1 << 14


def generator(instance: Generator | Modulation, materials: Materials) -> Subject:
    return _waveform(instance) if isinstance(instance, Generator) else _modulation(instance)


def _waveform(instance: Generator) -> Subject:
    def scenes() -> list[Scene]:
        radar = Radar(width=30e-6, bandwidth=15e6, starts=np.arange(20e-6, DURATION, 100e-6))
        return [
            Scene(length / DURATION, np.arange(length) * DURATION / length, 20e6, radar)
            for length in WINDOW_LENGTHS
        ]

    def run(given: list[Scene], _: Variant) -> Outputs:
        rngs = map(np.random.default_rng, range(len(given)))
        return list(map(instance.generate, given, rngs))

    def fault(waveforms: Outputs) -> str | None:
        for waveform, length in zip(waveforms, WINDOW_LENGTHS, strict=True):
            if problem := array_fault(waveform, (length,), "complex numbers"):
                return problem
            if not waveform.any():
                return "its waveform is all zeros"
        return None

    return Subject(inputs=scenes, run=run, fault=fault)


def _modulation(instance: Modulation) -> Subject:
    def pulse_numbers() -> np.ndarray:
        return np.tile(np.arange(PULSES), (LISTS, 1))

    def run(pulse: np.ndarray, _: Variant) -> Outputs:
        design, chance = np.random.default_rng(0).spawn(2)
        return [instance.pattern(pulse, design, chance)]

    def fault(outputs: Outputs) -> str | None:
        [pattern] = outputs
        if problem := array_fault(pattern, (LISTS, PULSES), "real numbers"):
            return problem
        return "its values pass ±1" if np.abs(pattern).max() > 1 else None

    return Subject(inputs=pulse_numbers, run=run, fault=fault)


def scenario(instance: Scenario, materials: Materials) -> Subject:
    def in_pipeline(pipeline: Pipeline) -> Subject:
        types = instance.taught(pipeline.known)[:2]
        names = [signal.name for signal in types]

        def run(*_: object) -> Outputs:
            examples = run_plan(instance.plan("export", types, 0, 1))
            return [example.targets.get("label") for example in examples], *arrays_in(examples)

        def fault(outputs: Outputs) -> str | None:
            labels = outputs[0]
            return None if set(labels) == set(names) else f"its examples' labels are not {names}"

        return Subject(inputs=tuple, run=run, fault=fault).tried()

    return materials.first_that_fits("scenario", instance.name, in_pipeline)


def reader(instance: Any, materials: Materials) -> Subject:
    """No file of its format is at hand, so it gets junk. It may refuse that, but with a message."""

    def junk() -> np.ndarray:
        return np.random.default_rng(0).integers(256, size=JUNK_BYTES, dtype=np.uint8)

    def run(content: np.ndarray, _: Variant) -> Outputs:
        lengths = []
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "junk.of-no-format")
            content.tofile(path)
            for name in instance.formats:
                with contextlib.suppress(JamscopeError):
                    lengths.append(len(instance.open(path, ReadOptions(rate=1e6, format=name))))
            # Read back, so that a change to the file shows as a change to the input.
            content[:] = np.resize(np.fromfile(path, np.uint8), len(content))
            return [instance.accepts(path, ReadOptions())], lengths

    def fault(outputs: Outputs) -> str | None:
        [accepts], _ = outputs
        if accepts is not False:
            return "accepts() must be False for a file that is none of its own"
        return None

    return Subject(inputs=junk, run=run, fault=fault)
