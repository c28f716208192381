import tomllib
from pathlib import Path

import pytest

import jamscope
from jamscope.config.config import shipped_text
from jamscope.config.parser import Parser


def problems(name="radar"):
    with pytest.raises(jamscope.ConfigError) as raised:
        jamscope.Config().pipeline(name)
    return raised.value.problems


def test_a_key_replaces_the_shipped_key_whole_and_leaves_the_others(write):
    shipped = jamscope.Config().pipeline("radar")
    write("engine.toml", '[pipelines.radar]\nknown = ["ci", "ci + isrj"]\nscenario = "capture"')
    mine = jamscope.Config().pipeline("radar")
    assert [each.name for each in mine.known] == ["ci", "ci+isrj"]
    assert (mine.scenario.jnr_db, shipped.scenario.jnr_db) == ((-5, 10), (-10, 30))
    assert mine.backbone == shipped.backbone


def test_a_sum_has_the_settings_of_its_parts(write):
    write("engine.toml", '[pipelines.radar]\nunknown = ["rgpo+noise_am"]')
    assert jamscope.Config().pipeline("radar").unknown[0].parts[1].width == (2e6, 20e6)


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
    assert all(any(place in line and cause in line for line in found) for place, cause in wanted)


@pytest.mark.parametrize(
    "line",
    [
        'before = [{ use = "presence", envelope = "false" }]',
        'before = [{ use = "presence", spurs = 1.5 }]',
        'before = [{ use = "presence", spurs = true }]',
        'before = "presence"',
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


@pytest.mark.parametrize(
    "text", ["engine = 1", "[pipelines]\ndecider = 'knn'", "[pipeline.radar]", "a = ", "a = " + "[" * 5000, "#" * 2**21]
)
def test_a_file_of_the_wrong_shape_is_named(write, text):
    write("engine.toml", text)
    assert "engine.toml" in problems()[0]


def test_it_reads_as_windows_saves_it():
    Path("engine.toml").write_bytes(b'\xef\xbb\xbf[pipelines.radar]\r\ndecider = "knn"\r\n')
    assert jamscope.Config().own("radar")["decider"].name == "knn"


@pytest.mark.parametrize("name", tomllib.loads(shipped_text())["pipelines"])
def test_a_filled_in_pipeline_reads_back_the_same(name):
    config = jamscope.Config()
    pipeline = config.pipeline(name)
    assert Parser(config.registry).pipeline(name, pipeline.table(), "") == pipeline


def test_init_writes_the_shipped_file_and_replaces_nothing(run, refused):
    assert run("init").status == 0
    assert Path("engine.toml").read_text("utf-8") == shipped_text()
    refused("init", "--force")
