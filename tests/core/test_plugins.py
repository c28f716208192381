"""Plugins in a file of the user's own."""

import subprocess
import sys

import pytest

BEAT = '''
import attrs
import numpy as np

import jamscope


@attrs.frozen
class Beat:
    """Two equal tones, a few megahertz apart."""

    name = "beat"
    spacing_hz: tuple[float, float] = (1e6, 5e6)

    def generate(self, scene: jamscope.Scene, rng: np.random.Generator) -> np.ndarray:
        half_spacing = rng.uniform(*self.spacing_hz) / 2
        envelope = np.cos(2 * np.pi * half_spacing * scene.time)
        carrier = np.exp(2j * np.pi * scene.carrier * scene.time)
        return envelope * carrier


@jamscope.hookimpl
def jamscope_generators() -> list[type]:
    return [Beat]
'''

SHOUT = """
import attrs

import jamscope


@attrs.frozen
class Shout:
    name = "shout"

    def inspect(self, batch, verdicts):
        return [{"loud": verdict.label.upper()} for verdict in verdicts]


@jamscope.hookimpl
def jamscope_inspectors():
    return [Shout]
"""


@pytest.mark.slow
def test_a_plugin_file_is_listed_trained_on_and_not_needed_to_recognise(
    run, refused, write, tiny_toml
):
    write("beat.py", BEAT)
    beat = '{ use = "beat", spacing_hz = [2e5, 3e5] }'
    tiny_toml.write_text(tiny_toml.read_text().replace('"tone"', beat))
    rows = run("plugins --json --plugin beat.py").rows
    (listed,) = [row for row in rows if row["name"] == "beat"]
    assert listed["settings"] == {"spacing_hz": [1e6, 5e6]}

    refused("train tiny --out m", "beat", "--plugin")
    assert run("train tiny --out m --plugin beat.py").status == 0
    assert run("simulate tiny --out d --types beat --plugin beat.py").status == 0

    (evaluation,) = run("evaluate --model m --data d --json").rows
    assert evaluation["known_accuracy"] >= 0.8
    refused("evaluate --model m", "beat", "--plugin")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nothing_of_this_name", "nothing_of_this_name"),
        (BEAT.replace("def jamscope_generators", "def jamscope_generator"), "jamscope_generator"),
        (BEAT.replace("@jamscope.hookimpl", ""), "hookimpl"),
        (BEAT.replace("@attrs.frozen", ""), "attrs.frozen"),
    ],
    ids=["a failed import", "a mistyped hook", "an unmarked hook", "a plain class"],
)
def test_a_broken_plugin_is_named_and_the_rest_keep_working(run, write, source, cause):
    write("broken.py", source)
    result = run("plugins --plugin broken.py")
    assert result.status == 0
    assert "mahalanobis" in result.out
    assert "broken.py" in result.err
    assert cause in result.err


def test_two_components_of_one_name_are_an_error_that_names_both(refused, write):
    write("mine.py", BEAT.replace('"beat"', '"comb"'))
    refused("plugins --plugin mine.py", "Comb in jamscope", "Beat in", "mine.py")


def test_a_generator_that_returns_the_wrong_thing_is_named(refused, write):
    write("beat.py", BEAT.replace("return envelope", "return 0 * envelope"))
    refused("simulate gnss --out d --types beat --plugin beat.py", "beat", "not all zero")


@pytest.mark.slow
def test_an_inspector_after_the_decider_adds_its_own_keys(run, write, tiny_toml):
    write("shout.py", SHOUT)
    tiny_toml.write_text(tiny_toml.read_text() + 'after = ["shout"]')
    run("train tiny --out m --plugin shout.py")
    run("simulate tiny --out d --types clear --count 1 --plugin shout.py")
    (row,) = run("recognize d/clear/clear_00000.sigmf-meta --model m --json --plugin shout.py").rows
    assert row["loud"] == "CLEAR"


@pytest.mark.slow
def test_listing_plugins_imports_nothing_heavy():
    code = "import sys, jamscope.cli.app; jamscope.Config().registry.all(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "jamscope_plugins.backends" in loaded
    assert not {"torch", "matplotlib", "sklearn"}.intersection(loaded)


ODD_TRACKER = """
    import attrs, jamscope

    class Tracks:
        def update(self, verdict): return []
        def finish(self): return []

    @attrs.frozen
    class Odd:
        name = "odd"
        bands: tuple[float, ...] = attrs.field(factory=tuple)
        def start(self, timeline): return Tracks()

    @jamscope.hookimpl
    def jamscope_trackers(): return [Odd]
"""


def test_a_setting_from_a_factory_is_listed_by_its_value(run, write):
    write("odd.py", ODD_TRACKER)
    rows = run("plugins --plugin odd.py --json").rows
    assert [row["settings"] for row in rows if row["name"] == "odd"] == [{"bands": []}]


def test_a_tracker_that_a_stream_would_break_is_refused(refused, write, noise):
    write("odd.py", ODD_TRACKER)
    write("engine.toml", '[pipelines.gnss]\ntrackers = ["odd"]')
    noise(4096).tofile("x.cf32")
    refused("recognize x.cf32 --rate 1M --plugin odd.py", "odd's start", "ongoing")
