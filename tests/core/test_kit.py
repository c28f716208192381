"""The conformance kit passes what we ship, and catches each fault that it names."""

import os
import struct
import subprocess
import sys
from pathlib import Path
from typing import ClassVar

import attrs
import numpy as np
import pytest

import jamscope
from jamscope.contracts.kinds import KINDS
from jamscope_plugins.backbones import MLP
from jamscope_plugins.deciders import Energy
from jamscope_plugins.generators import Tone
from jamscope_plugins.transforms import Statistics


@attrs.frozen
class NoMethod:
    """Has no way to generate."""

    name = "no_method"


@attrs.frozen
class WrongLength(Tone):
    """Ignores the length of the scene."""

    def generate(self, scene, rng):
        return np.ones(3, complex)


@attrs.frozen
class Unseeded(Tone):
    """Draws from a random generator of its own."""

    def generate(self, scene, rng):
        return np.random.default_rng().random(len(scene.time)) + 0j


@attrs.frozen
class ChangesItsInput(Tone):
    """Writes in the scene."""

    def generate(self, scene, rng):
        scene.time[0] = 1
        return np.ones(len(scene.time), complex)


@attrs.frozen
class DependsOnTheBatch(Energy):
    """Scores each example against the others."""

    def score(self, state, activations):
        return activations.logits.max() - activations.logits.max(axis=1)


@attrs.frozen
class Unstorable(MLP):
    """Learns something that is no array."""

    def fit(self, *given):
        return super().fit(*given) | {"model": object()}

    def bind(self, weights, backend):
        return super().bind({name: weights[name] for name in weights.keys() - {"model"}}, backend)


@attrs.frozen
class RemembersElsewhere(Energy):
    """Keeps what it learns outside of its state."""

    memory: ClassVar = {}

    def learn(self, fitting):
        self.memory["mean"] = fitting.logits.max(axis=1).mean()
        return {}

    def score(self, state, activations):
        return self.memory["mean"] - activations.logits.max(axis=1)


@attrs.frozen
class Reversed(Energy):
    """Gives known examples the higher scores."""

    def score(self, state, activations):
        return activations.logits.max(axis=1)


@attrs.frozen
class DependsOnTheBackend(Statistics):
    """Scales its features differently on each backend."""

    def apply(self, batch):
        return Statistics().apply(batch) * len(batch.backend.name)


def python_module(command):
    """What `python -m` prints, with the packages in ./site on its path. It must succeed."""
    arguments = [sys.executable, "-m", *command.split()]
    environment = os.environ | {"PYTHONPATH": "site"}
    process = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.mark.slow
def test_every_shipped_component_passes(run):
    result = run("plugins check --json")
    assert [row["failed"] for row in result.rows if row["failed"]] == []
    assert result.status == 0
    assert len(result.rows) == len(run("plugins --json").rows)


@pytest.mark.parametrize(
    ("check", "kind", "cls"),
    [
        ("form", "generator", NoMethod),
        ("shapes", "generator", WrongLength),
        ("seed", "generator", Unseeded),
        ("inputs", "generator", ChangesItsInput),
        ("batch", "decider", DependsOnTheBatch),
        ("storage", "decider", RemembersElsewhere),
        pytest.param("storage", "backbone", Unstorable, marks=pytest.mark.slow),
        ("direction", "decider", Reversed),
        pytest.param("backends", "transform", DependsOnTheBackend, marks=pytest.mark.slow),
    ],
)
def test_a_broken_component_fails_that_check_alone_and_is_told_the_fix(config, check, kind, cls):
    one_finding = rf"\A{kind} \w+, {check}: .*Fix: .*\Z"
    with pytest.raises(AssertionError, match=one_finding):
        jamscope.assert_conforms(cls, kind, config)


def test_a_plugin_that_does_not_load_fails_the_check(run, write):
    write("broken.py", "import nothing_of_this_name")
    assert run("plugins check tone --plugin broken.py").status == 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_new_package_installs_is_listed_and_passes_its_own_test(kind, run, refused):
    assert run(f"plugins new my-own --kind {kind}").status == 0
    refused(f"plugins new my-own --kind {kind}", "exists already")
    python_module("pip install --no-deps --no-build-isolation --no-index --target site ./my-own")
    assert f"{kind} my_own (from jamscope_my_own)" in python_module("jamscope plugins")
    assert "1 passed" in python_module("pytest my-own")


@pytest.mark.slow
def test_a_new_reader_reads_its_format(run, noise):
    run("plugins new mine --kind reader")
    samples = 100 * (noise(8192) + 5 * np.exp(1j * np.arange(8192))).astype(np.complex64)
    content = struct.pack("<4sd", b"MYIQ", 2e6) + samples.view("f4").astype("<i2").tobytes()
    Path("x.mine").write_bytes(content)
    rows = run("recognize x.mine --plugin mine/jamscope_mine.py --json").rows
    assert [row["label"] for row in rows] == ["tone", "tone"]
    assert rows[0]["low_hz"] < 2e6 / (2 * np.pi) < rows[0]["high_hz"]


def test_the_list_shows_settings_with_their_defaults(run):
    assert "false_reject=0.02, ridge=0.03" in run("plugins").out


@pytest.mark.parametrize("command", ["plugins check", "plugins preview tone"])
@pytest.mark.parametrize(
    ("text", "cause"), [('[pipelines.gnss]\ndecidr = "x"', "decidr"), ("engine = 1", "a table")]
)
def test_a_typo_in_the_settings_is_not_blamed_on_a_plugin(refused, write, command, text, cause):
    write("engine.toml", text)
    refused(command, cause)


def test_a_pipeline_that_cannot_be_used_is_not_passed_over_in_silence(run, write):
    write("engine.toml", '[pipelines.gnss]\ndecider = "mahalanobs"')
    assert "no decider is called mahalanobs" in run("plugins preview tone").err


def test_a_new_tracker_takes_the_time_that_a_monitor_skips_for_no_gap(run):
    run("plugins new watch --kind tracker")
    [file] = Path("watch").glob("jamscope_*.py")
    tracker = jamscope.Config(plugins=[file]).registry.get("tracker", "watch")()
    tracks = tracker.start(jamscope.Timeline(rate=1e6, band=(-5e5, 5e5)))
    for skipped, start in [(0, 0), (100_000, 101_000)]:
        verdict = jamscope.Verdict(start=start, count=1000, label="tone", skipped=skipped)
        assert tracks.update(verdict) == []
    assert [(event.start, event.end) for event in tracks.finish()] == [(0, 102_000)]
