"""Reruns the pulse-list paper, and writes its tables. After an interruption, run it again.

The paper's own size is --lists 2130.
"""

import argparse
import logging
from pathlib import Path

from benchmarks.pulse_paper import curve, selection, splits
from benchmarks.pulse_paper.size import PAPER_TYPES, Size
from benchmarks.shared import ROOT, add_worker_options
from jamscope import Workers


def page(size: Size, split_count: int, workers: Workers, out: Path) -> str:
    """The Markdown. Its plot is saved in `out`."""
    introduction = (
        f"`python -m benchmarks.pulse_paper --splits {split_count}` writes this page; "
        "[the method](README.md) explains it. "
        f"There are {size.types:,} emitter types, with {size.lists} simulated lists of 128 pulses "
        "to train on for each, where the paper has about 2,130. Figures are percentages."
    )
    paragraphs = [
        "# The pulse-list paper: results",
        introduction,
        *splits.sections(size, split_count, workers),
        *curve.section(size, workers, out),
        *selection.lstm_search(size, workers),
        *selection.features_and_structures(size, workers),
    ]
    return "\n\n".join(paragraphs) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pulse_paper", description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "pulse-paper")
    parser.add_argument(
        "--types", type=int, default=PAPER_TYPES, help="emitter types, of which a tenth are unseen"
    )
    parser.add_argument("--lists", type=int, default=100, help="training lists of each type")
    parser.add_argument(
        "--splits", type=int, default=10, help="random divisions into seen and unseen types"
    )
    add_worker_options(parser)
    options = parser.parse_args()
    if options.types < 100 or options.lists < 4 or options.splits < 2:
        parser.error("it needs at least 100 types, 4 lists and 2 splits")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)

    workers = Workers(options.jobs, options.scheduler)
    options.out.mkdir(parents=True, exist_ok=True)
    text = page(Size.of(options.types, options.lists), options.splits, workers, options.out)
    (options.out / "results.md").write_text(text, "utf-8")
    print(text)


if __name__ == "__main__":
    main()
