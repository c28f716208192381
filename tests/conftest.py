import json
import textwrap
from types import SimpleNamespace

import attrs
import hypothesis
import numpy as np
import pytest

import jamscope
from jamscope.cli.app import main

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
hypothesis.settings.load_profile("seeded")

TINY = """
[pipelines.tiny]
scenario = { use = "capture", rate = 1e6, samples = 1024, carrier = [-3e5, 3e5], jnr_db = [10, 25], train = 40, fit = 60, calibration = 60, test = 15, test_clear = 15 }
known = ["tone", "narrowband", { use = "pulsed", period = [100, 300], shortest = 20 }]
unknown = [{ use = "sweep", period = [200, 500], width = [0.5, 0.9] }]
transforms = [{ use = "stft", frame = 32, rows = 32, columns = 32 }]
before = [{ use = "presence", frame = 32, envelope = true }]
backbone = { use = "resnet", stem = 8, widths = [8, 16], epochs = 2, min_steps = 120, batch = 16, learning_rate = 0.01 }
decider = { use = "mahalanobis", false_reject = 0.05 }
"""  # noqa: E501


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """Runs a command line in this process. Anything but an exit, such as a traceback, fails the test."""

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split() if isinstance(line, str) else [str(each) for each in line])
        out, err = capsys.readouterr()
        rows = [json.loads(each) for each in out.splitlines()] if "--json" in line else None
        return SimpleNamespace(status=stopped.value.code, out=out, err=err, rows=rows)

    return run


@pytest.fixture
def refused(run):
    def refused(line, *words):
        result = run(line)
        errors = [each for each in result.err.splitlines() if each.startswith("error:")]
        assert result.status == 2
        assert len(errors) == 1, result.err
        assert all(word in errors[0] for word in words), result.err

    return refused


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(textwrap.dedent(text), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "engine.toml"
    path.write_text(TINY)
    return jamscope.Config(path)


@pytest.fixture
def tiny_toml(write):
    return write("engine.toml", TINY)


@pytest.fixture(scope="session")
def tiny(config, tmp_path_factory):
    """The folder of a model that trains in seconds."""
    folder = tmp_path_factory.mktemp("models") / "tiny"
    jamscope.train("tiny", folder, config=config)
    return folder


@pytest.fixture(scope="session")
def backend(config):
    return config.backend(config.pipeline("tiny").backbone)


@pytest.fixture(scope="session")
def examples(config):
    """examples("radar", "rgpo", 5, jnr_db=(0, 0)): windows of some types, with changes to the scenario."""

    def examples(pipeline, types, count, /, seed=1, **changes):
        chosen = config.pipeline(pipeline)
        signals = config.types(types.split(), chosen)
        plan = attrs.evolve(chosen.scenario, **changes).plan("export", signals, seed, count)
        return [each for make in plan for each in make()]

    return examples


@pytest.fixture(scope="session")
def noise():
    def noise(count, seed=0):
        return np.random.default_rng(seed).standard_normal(2 * count, np.float32).view(np.complex64) * 0.5**0.5

    return noise
