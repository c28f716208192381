"""Measures the monitor for docs/monitor.md: `python -m benchmarks.monitor [TRIAL ...]`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.markdown import table
from benchmarks.monitor import endurance, speed

TRIALS = {
    "load": speed.load,
    "incidents": speed.incidents,
    "kills": endurance.kills,
    "week": endurance.week,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"of {', '.join(TRIALS)}")
    parser.add_argument("--seed", type=int, default=2150)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every count")
    parser.add_argument("--keep", type=Path, help="a new folder in which the stores stay")
    options = parser.parse_args()
    if others := set(options.trials) - set(TRIALS):
        parser.error(f"there is no trial {others.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.trials or TRIALS:
            folder = (options.keep or Path(scratch)) / name
            rows = TRIALS[name](folder, options.seed, options.scale)
            print(table((name, "result"), rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
