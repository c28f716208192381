"""Activations and verdicts that no model made, with answers that are plain to see."""

import itertools

import numpy as np

from jamscope.types.activations import Activations
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict

LABEL_COUNT, EXAMPLE_COUNT, WIDTH = 4, 400, 16
SEPARATION, SURE_LOGIT = 6, 8  # in units of the noise: no two clouds touch, and no logit misleads

WINDOW = 4096
TIMELINE = Timeline(rate=10e6, band=(-5e6, 5e6))
# One round of a made-up recording: each label, its number of windows, and its noise floor in dB.
ROUND = [
    (CLEAR, 70, 0),
    ("tone", 20, 0),
    (UNKNOWN, 1, 0),
    ("tone", 10, 0),
    ("sweep", 20, 0),
    (CLEAR, 10, 0),
    (CLEAR, 20, 10),
    (CLEAR, 10, 0),
    ("pulsed", 1, 0),
    (CLEAR, 10, 0),
    (UNKNOWN, 20, 0),
]


def made_up_activations(seed: int, *, unknown: bool = False) -> Activations:
    """A cloud for each label, with sure logits; or far from those, with weak and even logits."""
    rng = np.random.default_rng(seed)
    labels = np.arange(EXAMPLE_COUNT) % LABEL_COUNT
    axes = labels + WIDTH // 2 if unknown else labels
    spread = 2 if unknown else 1
    centres = SEPARATION * np.eye(WIDTH)[axes]
    offset = 3  # a real embedding is mostly positive
    embedding = centres + spread * rng.standard_normal(centres.shape) + offset
    logits = rng.standard_normal((EXAMPLE_COUNT, LABEL_COUNT)) / spread
    if not unknown:
        logits += SURE_LOGIT * np.eye(LABEL_COUNT)[labels]
    return Activations(embedding.astype(np.float32), {"label": logits.astype(np.float32)}, labels)


def made_up_verdicts(rounds: int) -> list[Verdict]:
    """Of a recording on TIMELINE, in which jammers come and go at levels from 5 to 35 dB."""
    rng = np.random.default_rng(0)
    starts = itertools.count(0, WINDOW)
    verdicts = []
    for label, windows, floor_db in ROUND * rounds:
        for level_db in np.linspace(35, 5, windows) + rng.normal(0, 0.3, windows):
            verdict = Verdict(start=next(starts), count=WINDOW, label=label, floor_db=floor_db)
            if label != CLEAR:
                band = {"low_hz": 1e6, "high_hz": 2e6, "level_db": float(level_db)}
                nearest = "tone" if label == UNKNOWN else label
                verdict = verdict.adding(band | {"nearest": nearest, "score": rng.normal()})
            verdicts.append(verdict)
    return verdicts
