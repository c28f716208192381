"""Reruns the pulse-list paper, and writes its tables. After an interruption, run it again.

The paper's own size is --types 2258 --lists 3040.
"""

import argparse
import logging
from pathlib import Path

from benchmarks.pulse_paper import selection, splits
from benchmarks.pulse_paper.size import Size
from benchmarks.shared import ROOT, add_worker_options
from jamscope import Workers


def page(size: Size, split_count: int, workers: Workers) -> str:
    introduction = (
        f"`python -m benchmarks.pulse_paper --types {size.types} --lists {size.lists}` writes "
        "this page; [the method](README.md) explains it. "
        f"That is {size.types * size.lists:,} simulated lists of 128 pulses, "
        "where the paper has 6,870,000 of its own. Figures are percentages."
    )
    paragraphs = [
        "# The pulse-list paper: results",
        introduction,
        *selection.lstm_search(size, workers),
        *selection.features_and_structures(size, workers),
        *splits.sections(size, split_count, workers),
    ]
    return "\n\n".join(paragraphs) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pulse_paper", description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "pulse-paper")
    parser.add_argument(
        "--types", type=int, default=300, help="emitter types, of which a tenth are unseen"
    )
    parser.add_argument("--lists", type=int, default=10, help="lists of each type, split 7:1:2")
    parser.add_argument(
        "--splits", type=int, default=10, help="random divisions into seen and unseen types"
    )
    add_worker_options(parser)
    options = parser.parse_args()
    if options.types < 100 or options.lists < 10 or options.splits < 2:
        parser.error("it needs at least 100 types, 10 lists and 2 splits")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)

    workers = Workers(options.jobs, options.scheduler)
    text = page(Size(options.types, options.lists), options.splits, workers)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "results.md").write_text(text, "utf-8")
    print(text)


if __name__ == "__main__":
    main()
