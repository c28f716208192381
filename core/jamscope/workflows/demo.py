"""A simulated recording in which a model's known and unknown types take turns."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

from jamscope.config.config import Config
from jamscope.contracts.simulation import Scenario, SignalType
from jamscope.engine.recognizer import Recognizer
from jamscope.engine.scan import Scan
from jamscope.io.live.loop import Loop
from jamscope.io.writing import check_replaceable, creating, staging
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR
from jamscope.workflows.monitor.monitor import Monitor
from jamscope.workflows.simulate import run_plan

log = logging.getLogger(__name__)
STEM = "demo"
# Any recording could be called demo, so this lists the checksums of those that jamscope wrote.
CHECKSUMS = ".jamscope-demo"


def demo(recognizer: Recognizer, out: str | Path) -> Scan:
    """Simulates a recording for the recognizer's first model in `out`, and returns its scan."""
    pipeline = recognizer.models[0].pipeline
    types = [*pipeline.taught, *pipeline.unknown]
    path = write_demo(pipeline.scenario, types, recognizer.config.engine.seed, out)
    scan = recognizer.open(path)
    labels = dict.fromkeys(label for _, label in scan.recording.labelled if label != CLEAR)
    log.info("simulated, in turn: %s", ", ".join(labels))
    if pipeline.unknown:
        log.info("the model has never seen %s", ", ".join(own.name for own in pipeline.unknown))
    return scan


def demo_monitor(
    out: str | Path, model: str | Path | None = None, config: Config | None = None
) -> Monitor:
    """Of a simulated site, which the first model that has one watches. Its store is in `out`."""
    recognizer = Recognizer(model, config)
    log.info("simulating a site")
    for candidate in recognizer.models:
        if recording := candidate.pipeline.scenario.live_demo(recognizer.config.engine.seed):
            source = Loop.playing(recording)
            return Monitor(
                source, out, model=model or candidate.name, name=source.name, config=config
            )
    raise JamscopeError(f"the model {model} has no site to simulate: leave out --model")


def write_demo(scenario: Scenario, types: Sequence[SignalType], seed: int, out: str | Path) -> Path:
    """Replaces only an earlier demo that nobody has changed. Returns the recording's path."""
    folder = Path(out)
    examples = run_plan(scenario.plan("demo", types, seed))
    name = scenario.writer.path_for(examples[0], 0).with_stem(STEM).name
    check_replaceable(folder / CHECKSUMS)
    ours = (
        set((folder / CHECKSUMS).read_bytes().split()) if (folder / CHECKSUMS).exists() else set()
    )
    replacing = [CHECKSUMS]  # and the recording's files, once their names are known
    with staging(folder, replacing) as draft:
        scenario.writer.write(examples, draft / name)
        for new in list(draft.iterdir()):
            ours.add(_checksum(new))
            _check_ours(folder / new.name, ours)
            replacing.append(new.name)
        with creating(draft / CHECKSUMS) as file:
            file.write(b"\n".join(sorted(ours)) + b"\n")
    return folder / name


def _check_ours(path: Path, checksums: set[bytes]) -> None:
    check_replaceable(path)
    if path.exists() and _checksum(path) not in checksums:
        raise JamscopeError(
            f"{path} may be a recording of yours, so it is not replaced: choose another --out"
        )


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
