"""engine.toml, and the settings of components."""

import tomllib
from pathlib import Path

import pytest

import jamscope
from jamscope.config.config import shipped_text
from jamscope.config.parser import Parser, as_table
from jamscope.types.errors import ConfigError

CHORD = '''
from typing import Literal

import attrs

import jamscope
from jamscope.plugin import Range


@attrs.frozen
class Partial:
    offset_hz: float
    level_db: float = jamscope.setting(0.0, at_most=0)


@attrs.frozen
class Chord:
    """A generator with settings of compound types."""

    name = "chord"
    drift: Range | None = None
    partials: tuple[Partial, ...] = ()
    shape: Literal["sine", "square"] = "sine"

    def generate(self, scene, rng):
        return scene.on_carrier(1.0)


@jamscope.hookimpl
def jamscope_generators():
    return [Chord]
'''


def problems(plugins=()):
    """All that is wrong with the engine.toml in the test's folder."""
    with pytest.raises(ConfigError) as raised:
        jamscope.Config(plugins=plugins).pipeline("radar")
    return raised.value.problems


def test_a_key_replaces_the_shipped_key_whole_and_leaves_the_others(write):
    shipped = jamscope.Config().pipeline("radar")
    write("engine.toml", '[pipelines.radar]\nknown = ["ci", "ci + isrj"]\nscenario = "capture"')
    mine = jamscope.Config().pipeline("radar")
    assert [signal.name for signal in mine.known] == ["ci", "ci+isrj"]
    assert shipped.scenario.jnr_db == (5, 60)
    assert mine.scenario.jnr_db == (-5, 10)
    assert mine.backbone == shipped.backbone


def test_a_sum_has_the_settings_of_its_parts(write):
    write("engine.toml", '[pipelines.radar]\nunknown = ["rgpo+noise_am"]')
    (both,) = jamscope.Config().pipeline("radar").unknown
    _, noise_am = both.parts
    assert (noise_am.scaled, noise_am.width) == (True, (0.5, 1.5))


def test_every_mistake_is_reported_at_once_with_its_place_and_the_nearest_name(write):
    write(
        "engine.toml",
        """
        [engine]
        devise = "cpu"
        [pipelines.radar]
        decider = { use = "mahalanobis", false_reject = 2, rige = 1 }
        backbone = "resnte"
        known = ["rgpo", "isjr", { use = "ci", slices = [2, 4.5] }]
        [pipelines.rader]
        decider = "knn"
        """,
    )
    wanted = [
        ("engine.devise", "did you mean device?"),
        ("radar.decider.false_reject", "below 1"),
        ("radar.decider.rige", "did you mean ridge?"),
        ("radar.backbone", "did you mean resnet?"),
        ("radar.known", "did you mean isrj?"),
        ("radar.known[2].slices", "whole number"),
        ("pipelines.rader", "did you mean radar?"),
    ]
    found = problems()
    assert len(found) == len(wanted)
    for place, cause in wanted:
        assert any(place in problem and cause in problem for problem in found), place


@pytest.mark.parametrize(
    "line",
    [
        'detector = { use = "presence", envelope = "false" }',
        'detector = { use = "presence", spurs = 1.5 }',
        'detector = { use = "presence", spurs = true }',
        'before = "mixture"',
        'scenario = { use = "capture", jnr_db = "10" }',
        'scenario = { use = "capture", jnr_db = [10, -10] }',
        'scenario = { use = "capture", jnr_db = [1, 2, 3] }',
        'scenario = { use = "capture", rate = nan }',
        'scenario = { use = "capture", duration = 600 }',
        'scenario = { use = "capture", receiver = { spur = 1 } }',
        'decider = { use = "openmax", fitter = "libMR" }',
        "decider = { false_reject = 0.1 }",
        "decider = 3",
        'known = ["ci", "ci"]',
        "known = [[1]]",
        "transforms = []",
    ],
)
def test_nothing_is_coerced_or_ignored(write, line):
    write("engine.toml", f"[pipelines.radar]\n{line}")
    assert len(problems()) == 1


@pytest.fixture
def set_chord(write):
    """Writes the plugin chord.py, and an engine.toml that gives its generator these settings."""

    def set_chord(*settings):
        write("chord.py", CHORD)
        lines = ["[[pipelines.radar.unknown]]", 'use = "chord"', *settings]
        write("engine.toml", "\n".join(lines))

    return set_chord


def read_chord():
    """The generator that `set_chord` configured, which must also read back from its own table."""
    config = jamscope.Config(plugins=["chord.py"])
    pipeline = config.pipeline("radar")
    assert Parser(config.registry).pipeline("radar", as_table(pipeline), "") == pipeline
    (chord,) = pipeline.find("generator", "chord")
    return chord


def test_an_optional_range_is_none_or_a_pair_of_floats(set_chord):
    set_chord()
    assert read_chord().drift is None

    set_chord("drift = [1, 2.5]")
    drift = read_chord().drift
    assert drift == (1, 2.5)
    assert [type(end) for end in drift] == [float, float]


def test_a_list_of_tables_becomes_a_tuple_of_the_plugins_own_class(set_chord):
    set_chord("partials = [{ offset_hz = 1e3 }, { offset_hz = 2e3, level_db = -6 }]")
    partials = read_chord().partials
    assert isinstance(partials, tuple)
    assert [partial.offset_hz for partial in partials] == [1e3, 2e3]
    assert [partial.level_db for partial in partials] == [0, -6]


def test_a_literal_takes_one_of_its_values(set_chord):
    set_chord('shape = "square"')
    assert read_chord().shape == "square"


@pytest.mark.parametrize(
    ("line", "place", "cause"),
    [
        ("drift = [2, 1]", "drift", "the low end comes first"),
        ("drift = 1", "drift", "must be a list in brackets"),
        ("drift = [1]", "drift", "has too few values in [1]"),
        ("drift = [1, 2, 3]", "drift", "must have 2 values, not 3"),
        ('drift = [1, "2"]', "drift", "must be a number"),
        ("drift = [1, inf]", "drift", "must be a number"),
        ("partials = { offset_hz = 1 }", "partials", "must be a list in brackets"),
        ("partials = [1]", "partials", "must be a table"),
        ("partials = [{ level_db = -3 }]", "partials", "needs the setting offset_hz"),
        ('partials = [{ offset_hz = "1" }]', "offset_hz", "must be a number"),
        ("partials = [{ offset_hz = 1, level_db = 3 }]", "level_db", "must be at most 0"),
        ("partials = [{ offset_hz = 1, levl_db = 0 }]", "levl_db", "did you mean level_db?"),
        ('shape = "Sine"', "shape", "must be 'sine' or 'square', not 'Sine'"),
    ],
)
def test_a_mistake_in_a_compound_setting_is_named(set_chord, line, place, cause):
    set_chord(line)
    (problem,) = problems(plugins=["chord.py"])
    assert "radar.unknown[0]" in problem
    assert place in problem
    assert cause in problem


def test_the_mistakes_in_every_table_of_a_list_are_reported_at_once(set_chord):
    set_chord('partials = [{ offset_hz = 1, level_db = 3 }, { offset_hz = "x" }]')
    found = problems(plugins=["chord.py"])
    assert len(found) == 2, found
    assert "partials[1].offset_hz" in found[1]


WRONG_SHAPES = {
    "a key for a table": "engine = 1",
    "a key outside any pipeline": "[pipelines]\ndecider = 'knn'",
    "a mistyped table": "[pipeline.radar]",
    "no TOML": "a = ",
    "too deep": "a = " + "[" * 5000,
    "too large": "#" * 2**21,
}


@pytest.mark.parametrize("shape", WRONG_SHAPES)
def test_a_file_of_the_wrong_shape_is_named(write, shape):
    write("engine.toml", WRONG_SHAPES[shape])
    assert "engine.toml" in problems()[0]


def test_it_reads_as_windows_saves_it():
    text = '[pipelines.radar]\ndecider = "knn"\n'
    Path("engine.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert jamscope.Config().overrides("radar").swapped == {"decider": "knn"}


@pytest.mark.parametrize("name", tomllib.loads(shipped_text())["pipelines"])
def test_a_filled_in_pipeline_reads_back_the_same(name):
    config = jamscope.Config()
    pipeline = config.pipeline(name)
    assert Parser(config.registry).pipeline(name, as_table(pipeline), "") == pipeline


def test_init_writes_the_shipped_file_and_replaces_nothing(run, refused):
    assert run("init").status == 0
    assert Path("engine.toml").read_text("utf-8") == shipped_text()
    refused("init", "--force")
