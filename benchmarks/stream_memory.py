"""Peak memory on a stream that ends few events, and many: `python -m benchmarks.stream_memory`."""

import itertools
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.markdown import table
from benchmarks.speed.growth import measure

EVENT_COUNTS = (1_000, 100_000)
WINDOW = 4096
PAUSE = (
    3  # clear windows are the fewest that end an event, at a rate so low that two outlast `hold_s`
)
COMMAND = "recognize - --model gnss --format ci8 --rate 20k --events log.csv --report log.html"


def one_visit() -> bytes:
    """A window with a tone 9 dB over the noise, and then a pause, as ci8."""
    noise = np.random.default_rng(0).standard_normal(2 * (1 + PAUSE) * WINDOW).view(complex)
    noise[:WINDOW] += 4 * np.exp(2j * np.pi * 0.2 * np.arange(WINDOW))
    return np.rint(10 * noise.view(float)).astype(np.int8).tobytes()


def main() -> None:
    rows = []
    for number, count in enumerate([1, *EVENT_COUNTS]):
        with tempfile.TemporaryDirectory() as scratch:
            cost = measure(Path(scratch), COMMAND, itertools.repeat(one_visit(), count))
            logged = len(Path(scratch, "log.csv").read_text().splitlines()) - 1
        if number:  # the first run fills the caches
            rows.append([f"{logged:,}", f"{cost.seconds:.0f}", f"{cost.peak_mb:.0f}"])
    print(table(["events ended", "seconds", "peak MB"], rows))


if __name__ == "__main__":
    main()
