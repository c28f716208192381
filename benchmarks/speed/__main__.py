"""Races jamscope against what users write today, and prints the tables of docs/speed.md."""

import argparse
import logging
import tempfile
from pathlib import Path

from benchmarks.speed import growth, races

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("--only", choices=["races", "growth"])
parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
asked = parser.parse_args()
logging.getLogger("jamscope").setLevel(logging.ERROR)  # the simulated receivers clip
with tempfile.TemporaryDirectory() as scratch:
    for part in (races, growth):
        if asked.only in (None, part.__name__.rpartition(".")[2]):
            for section in part.sections(Path(scratch), asked.device):
                print(section, end="\n\n", flush=True)
