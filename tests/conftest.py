"""The fixtures that all tests share."""

import json
import textwrap

import attrs
import hypothesis
import numpy as np
import pytest

import jamscope
from jamscope.cli.app import main

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, database=None
)
hypothesis.settings.load_profile("seeded")

# The pipeline's own table comes last, so that a test can append a key to it.
TINY = """
[pipelines.tiny.scenario]
use = "capture"
rate = 1e6
samples = 1024
carrier = [-3e5, 3e5]
jnr_db = [10, 25]
train = 40
fit = 60
calibration = 60
test = 15
test_clear = 15

[pipelines.tiny.backbone]
use = "resnet"
stem = 8
widths = [8, 16]
epochs = 2
min_steps = 120
batch = 16
learning_rate = 0.01

[pipelines.tiny]
known = ["tone", "narrowband", { use = "pulsed", period = [100, 300], shortest = 20 }]
unknown = [{ use = "sweep", period = [200, 500], width = [0.5, 0.9] }]
detector = { use = "presence", frame = 32, envelope = true }
transforms = [{ use = "stft", frame = 32, rows = 32, columns = 32 }]
decider = { use = "mahalanobis", false_reject = 0.05 }
"""


@attrs.frozen
class CommandResult:
    """`rows` are the parsed lines of standard output, or None without `--json`."""

    status: int
    out: str
    err: str
    rows: list[dict] | None


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """Runs a command, given as a line or as a list of arguments, in this process.

    Anything but an exit, such as a traceback, fails the test.
    """

    def run(command):
        words = command.split() if isinstance(command, str) else command
        arguments = [str(word) for word in words]
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        out, err = capsys.readouterr()
        rows = None
        if "--json" in arguments:
            rows = [json.loads(line) for line in out.splitlines()]
        return CommandResult(stopped.value.code, out, err, rows)

    return run


@pytest.fixture
def refused(run):
    """Asserts that a command ends with status 2 and one error, which has all of these phrases."""

    def refused(command, *phrases):
        result = run(command)
        errors = [line for line in result.err.splitlines() if line.startswith("error:")]
        assert result.status == 2
        assert len(errors) == 1, result.err
        for phrase in phrases:
            assert phrase in errors[0], result.err

    return refused


@pytest.fixture
def write(tmp_path):
    """Writes a text, without its indentation, in the test's folder, and returns the path."""

    def write(name, text):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text), "utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    """The shipped pipelines, and `tiny`."""
    path = tmp_path_factory.mktemp("config") / "engine.toml"
    path.write_text(TINY)
    return jamscope.Config(path)


@pytest.fixture
def tiny_toml(write):
    """An engine.toml in the test's folder, from which commands learn of the `tiny` pipeline."""
    return write("engine.toml", TINY)


@pytest.fixture(scope="session")
def tiny(config, tmp_path_factory):
    """The folder of a model that trains in seconds."""
    folder = tmp_path_factory.mktemp("models") / "tiny"
    jamscope.train("tiny", folder, config=config)
    return folder


@pytest.fixture(scope="session")
def backend(config):
    return config.backend(config.pipeline("tiny"))


@pytest.fixture(scope="session")
def examples(config):
    """Simulates `count` examples of each type. Other keywords change the pipeline's scenario.

    For instance, `examples("paper", "rgpo vgpo", 5, jnr_db=(0, 0))` gives ten windows at 0 dB.
    """

    def examples(pipeline_name, type_names, count, /, seed=1, **changes):
        pipeline = config.pipeline(pipeline_name)
        types = config.types(type_names.split(), pipeline)
        scenario = attrs.evolve(pipeline.scenario, **changes)
        plan = scenario.plan("export", types, seed, count)
        return [example for make in plan for example in make()]

    return examples


@pytest.fixture(scope="session")
def noise():
    """White Gaussian noise of unit power: complex64 (count,)."""

    def noise(count, seed=0):
        iq = np.random.default_rng(seed).standard_normal(2 * count, np.float32)
        return iq.view(np.complex64) * 0.5**0.5  # I and Q each carry half of the power

    return noise
