"""Counts the events in quiet `gnss` input: `python -m benchmarks.false_events`."""

import argparse
import logging
from functools import partial

import numpy as np

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG, add_worker_options
from jamscope.engine.tracking import Tracking
from jamscope.plugin import IQRecording
from jamscope_plugins.scenarios.receiver import Receiver

SEED = 2029
RATE = 10e6  # Hz, that of the `gnss` scenario
WINDOW_SAMPLES = 4096
WINDOWS = 256  # in one recording, which has one receiver


def quiet_recording(receiver: Receiver, number: int) -> IQRecording:
    """White noise of unit power, through one draw of the receiver."""
    rng = np.random.default_rng([SEED, number])
    iq = rng.standard_normal(2 * WINDOW_SAMPLES * WINDOWS, np.float32)
    noise = iq.view(np.complex64) * 0.5**0.5
    return IQRecording.of(receiver.receive(noise, rng), RATE)


def count_events(model: jamscope.Model, receiver: Receiver, number: int) -> int:
    """In the quiet recording of this number."""
    # Some receivers clip, and would warn. The level is set here because this may run in a worker.
    logging.getLogger("jamscope").setLevel(logging.ERROR)
    recording = quiet_recording(receiver, number)
    tracking = Tracking(model.pipeline.trackers, recording.timeline)
    events = []
    for verdict in model.judge(model.pipeline.segmenter.cut(recording)):
        events += tracking.update(verdict)
    events += tracking.finish()
    return len(events)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=int, default=2000, help=f"of {WINDOWS} windows each")
    add_worker_options(parser)
    options = parser.parse_args()

    model = jamscope.load("gnss", CONFIG)
    workers = jamscope.Workers(options.jobs, options.scheduler)
    receivers = {
        "plain noise": Receiver(),
        "through the receivers of training": model.pipeline.scenario.receiver,
    }
    rows = []
    for title, receiver in receivers.items():
        count_in = partial(count_events, model, receiver)
        counts = workers.map(count_in, range(options.recordings), threads=False)
        rows.append([title, f"{options.recordings * WINDOWS:,}", sum(counts)])
    print(table(["quiet input", "windows", "events"], rows))


if __name__ == "__main__":
    main()
