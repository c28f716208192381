"""Counts the events in quiet `gnss` input: `python -m benchmarks.false_events`."""

import argparse
import logging
from functools import partial

import numpy as np

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG, add_workers
from jamscope_plugins.scenarios.receiver import Receiver

WINDOW, WINDOWS = 4096, 256  # in one recording, which has one receiver


def events(model, receiver, seed):
    logging.getLogger("jamscope").setLevel(logging.ERROR)  # some receivers clip
    rng = np.random.default_rng([2029, seed])
    noise = rng.standard_normal(2 * WINDOW * WINDOWS, np.float32).view(np.complex64) * 0.5**0.5
    recording = jamscope.IQRecording.of(receiver.receive(noise, rng), 10e6)
    summary = recording.summary()
    for verdict in model.judge(model.pipeline.scenario.cut(recording)):
        summary.add(verdict)
    return len(summary.events.all())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=int, default=2000, help=f"of {WINDOWS} windows each")
    add_workers(parser)
    asked, gnss = parser.parse_args(), jamscope.load("gnss", CONFIG)
    workers, rows = jamscope.Workers(asked.jobs, asked.scheduler), []
    for title, receiver in (
        ("plain noise", Receiver()),
        ("through the receivers of training", gnss.pipeline.scenario.receiver),
    ):
        found = workers.map(partial(events, gnss, receiver), range(asked.recordings), threads=False)
        rows.append([title, f"{asked.recordings * WINDOWS:,}", sum(found)])
    print(table(["quiet input", "windows", "events"], rows))
