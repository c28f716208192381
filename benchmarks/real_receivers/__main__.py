"""Measures `gnss` for docs/results.md: `python -m benchmarks.real_receivers [TABLE ...]`."""

import argparse

import jamscope
from benchmarks.markdown import table
from benchmarks.real_receivers import tables
from benchmarks.shared import CONFIG, add_worker_options

TABLES = {
    "quiet": tables.quiet,
    "jammers": tables.jammers,
    "scenes": tables.scenes,
    "measurements": tables.measurements,
    "windows": tables.windows,
    "unknown": tables.unknown,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    parser.add_argument("--model", default="gnss")
    parser.add_argument("--seed", type=int, default=2035)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every count")
    add_worker_options(parser)
    options = parser.parse_args()
    if others := set(options.tables) - set(TABLES):
        parser.error(f"there is no table {others.pop()}")

    model = jamscope.load(options.model, CONFIG)
    workers = jamscope.Workers(options.jobs, options.scheduler)
    trial = tables.Trial(model, options.seed, options.scale, workers)
    for name in options.tables or TABLES:
        print(table(*TABLES[name](trial)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
