"""Races jamscope against what users write today, and prints the tables of docs/speed.md."""

import argparse
import logging
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed import growth, many_parts, races

# Each takes a scratch folder and a device, and gives paragraphs of Markdown.
PARTS = {"races": races.sections, "growth": growth.sections, "parts": many_parts.sections}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=list(PARTS))
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--rounds", type=int, default=races.ROUNDS, help="of each race")
    options = parser.parse_args()
    parts = PARTS | {"races": partial(races.sections, rounds=options.rounds)}
    logging.getLogger("jamscope").setLevel(logging.ERROR)  # the simulated receivers clip
    with tempfile.TemporaryDirectory() as scratch:
        for name, sections in parts.items():
            if options.only in (None, name):
                for section in sections(Path(scratch), options.device):
                    print(section, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
