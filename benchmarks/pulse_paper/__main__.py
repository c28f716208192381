"""Reruns the pulse-list paper, and writes its tables. After an interruption, run it again.

The paper's own size is --types 2258 --lists 3040.
"""

import argparse
import logging
from pathlib import Path

from benchmarks.pulse_paper.experiments import Experiments
from benchmarks.shared import ROOT, add_workers
from jamscope import Workers

parser = argparse.ArgumentParser(prog="python -m benchmarks.pulse_paper", description=__doc__)
parser.add_argument("--out", type=Path, default=ROOT / "docs" / "pulse-paper")
parser.add_argument("--types", type=int, default=300, help="emitter types, of which a tenth are unseen")
parser.add_argument("--lists", type=int, default=10, help="lists of each type, split 7:1:2")
parser.add_argument("--splits", type=int, default=10, help="random divisions into seen and unseen types")
add_workers(parser)
asked = parser.parse_args()
if asked.types < 100 or asked.lists < 10 or asked.splits < 2:
    parser.error("it needs at least 100 types, 10 lists and 2 splits")
logging.basicConfig(format="%(asctime)s %(message)s")
logging.getLogger("benchmarks").setLevel(logging.INFO)

page = Experiments(asked.types, asked.lists, asked.splits, Workers(asked.jobs, asked.scheduler)).page()
asked.out.mkdir(parents=True, exist_ok=True)
(asked.out / "results.md").write_text(page, "utf-8")
print(page)
