"""Reruns the open-set paper, and writes its tables and plots. If interrupted, run it again."""

import argparse
import logging
from pathlib import Path

from benchmarks.open_set import comparisons, paper
from benchmarks.open_set.networks import PENALTIES
from benchmarks.open_set.study import Study
from benchmarks.shared import ROOT, add_worker_options
from jamscope import Workers


def page(study: Study, out: Path) -> str:
    """The Markdown. Its plots are saved in `out`."""
    command = " ".join(["python -m benchmarks.open_set --table-2", *study.table_2_regularisations])
    introduction = (
        f"`{command}` writes this page; [the method](README.md) explains it. "
        f"Figures are percentages: the mean of {len(study.seeds)} seeds ± the half-width of its "
        "95% t interval. Unless a section says otherwise, a seed has 100 test examples of each of "
        "11 types, and the network is the transferred one with L2."
    )
    paragraphs = [
        "# The open-set paper: results",
        introduction,
        *paper.regularisation(study),
        *paper.confusion(study, out),
        *paper.more_unknown_types(study, out),
        *paper.jnr(study, out),
        *comparisons.threshold_or_score(study),
        *comparisons.false_rejects(study),
        *comparisons.against_peers(study),
        *comparisons.choice_of_default(study),
    ]
    return "\n\n".join(paragraphs) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.open_set", description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "open-set")
    parser.add_argument(
        "--seeds",
        type=int,
        nargs="+",
        default=[1, 2, 3, 4, 5],
        help="the first serves for Table 2's network",
    )
    parser.add_argument(
        "--table-2",
        nargs="*",
        default=list(PENALTIES),
        choices=PENALTIES,
        help="its slow runs to make",
    )
    add_worker_options(parser)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("jamscope").setLevel(logging.INFO)

    study = Study(options.seeds, options.table_2, Workers(options.jobs, options.scheduler))
    options.out.mkdir(parents=True, exist_ok=True)
    text = page(study, options.out)
    (options.out / "results.md").write_text(text, "utf-8")
    print(text)


if __name__ == "__main__":
    main()
