"""The conformance kit passes what we ship, and catches each fault that it names."""

import os
import subprocess
import sys

import attrs
import numpy as np
import pytest

import jamscope
from jamscope_plugins.deciders import Energy
from jamscope_plugins.generators import Tone
from jamscope_plugins.transforms import Statistics


def test_every_shipped_component_passes(run):
    result = run("plugins check --json")
    assert (result.status, [row["failed"] for row in result.rows if row["failed"]]) == (0, [])
    assert len(result.rows) == len(run("plugins --json").rows)


def broken(parent, **members):
    return attrs.frozen(type("Broken", (parent,), {"__doc__": "Broken.", **members}))


def scribbling(self, scene, rng):
    scene.time[0] = 1
    return np.ones(len(scene.time), complex)


BROKEN = {
    "form": ("generator", broken(object, name="lacking")),
    "shapes": ("generator", broken(Tone, generate=lambda self, scene, rng: np.ones(3, complex))),
    "seed": (
        "generator",
        broken(Tone, generate=lambda self, scene, rng: np.random.default_rng().random(len(scene.time)) + 0j),
    ),
    "inputs": ("generator", broken(Tone, generate=scribbling)),
    "batch": ("decider", broken(Energy, score=lambda self, state, a: a.logits.max() - a.logits.max(axis=1))),
    "storage": ("decider", broken(Energy, learn=lambda self, fitting: {"model": object()})),
    "direction": ("decider", broken(Energy, score=lambda self, state, a: a.logits.max(axis=1))),
    "backends": ("transform", broken(Statistics, apply=lambda self, b: Statistics().apply(b) * len(b.backend.name))),
}


@pytest.mark.parametrize("check", BROKEN)
def test_a_broken_component_fails_that_check_alone_and_is_told_the_fix(check, config):
    kind, cls = BROKEN[check]
    with pytest.raises(AssertionError, match=rf"\A{kind} \w+, {check}: .*Fix: .*\Z"):
        jamscope.assert_conforms(cls, kind, config)


def test_a_plugin_that_does_not_load_fails_the_check(run, write):
    write("broken.py", "import nothing_of_this_name")
    assert run("plugins check tone --plugin broken.py").status == 1


@pytest.mark.parametrize("kind", ["generator", "decider"])
def test_a_new_package_installs_is_listed_and_passes_its_own_test(kind, run, refused):
    def python(line):
        done = subprocess.run(
            [sys.executable, "-m", *line.split()],
            env=os.environ | {"PYTHONPATH": "site"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert run(f"plugins new my-own --kind {kind}").status == 0
    refused(f"plugins new my-own --kind {kind}", "exists already")
    python("pip install --no-deps --no-build-isolation --no-index --target site ./my-own")
    assert f"{kind} my_own (from jamscope_my_own)" in python("jamscope plugins")
    assert "1 passed" in python("pytest my-own")


def test_the_list_shows_settings_with_their_defaults(run):
    assert "false_reject=0.02, ridge=0.03" in run("plugins").out
