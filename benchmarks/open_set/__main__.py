"""Reruns the open-set paper, and writes its tables and plots. After an interruption, run it again."""

import argparse
import logging
from pathlib import Path

from benchmarks.open_set import experiments, networks
from benchmarks.shared import ROOT, add_workers
from jamscope import Workers

parser = argparse.ArgumentParser(prog="python -m benchmarks.open_set", description=__doc__)
parser.add_argument("--out", type=Path, default=ROOT / "docs" / "open-set")
parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="the first serves for Table 2's network")
parser.add_argument(
    "--table-2", nargs="*", default=list(networks.PENALTY), choices=networks.PENALTY, help="its slow runs to make"
)
add_workers(parser)
asked = parser.parse_args()
logging.basicConfig(format="%(asctime)s %(message)s")
logging.getLogger("jamscope").setLevel(logging.INFO)

asked.out.mkdir(parents=True, exist_ok=True)
page = experiments.Experiments(asked.seeds, asked.table_2, asked.out, Workers(asked.jobs, asked.scheduler)).page()
(asked.out / "results.md").write_text(page, "utf-8")
print(page)
