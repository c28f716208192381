"""Whole commands, start-up included, on some input and on ten times as much."""

import os
import shutil
import subprocess
import sys
import time

from benchmarks.markdown import table
from benchmarks.speed.races import recording

# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(folder, line):
    """Seconds, and the peak resident memory in MB."""
    started, command = time.perf_counter(), [sys.executable, "-c", LAUNCH, sys.executable, "-m", "jamscope"]
    done = subprocess.run([*command, *line.split()], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started, int(done.stdout) / (1 << 20 if os.uname().sysname == "Darwin" else 1 << 10)


def sections(folder, device):
    (folder / "engine.toml").write_text(f'[engine]\ndevice = "{device}"')

    def recognize(times):
        recording(folder / "long.ci16", "radar", True, 448 * times)
        return "recognize long.ci16 --rate 400M --report long.html --events long.csv"

    def simulate(times):
        shutil.rmtree(folder / "made", ignore_errors=True)
        return f"simulate radar --out made --count {10 * times}"

    commands = {
        "`recognize`, 430 MB jammed, with a report": recognize,
        "`simulate radar`, 80 windows": simulate,
        "`evaluate --model gnss`, 3,800 windows": lambda times: f"evaluate --model gnss --count {200 * times}",
    }
    rows = []
    for title, line in commands.items():
        _, small, large = (measure(folder, line(times)) for times in (1, 1, 10))  # the first fills the caches
        rows.append(
            [title, *(f"{a:.{n}f} → {b:.{n}f} ({b / a:.2f}×)" for a, b, n in zip(small, large, (1, 0), strict=True))]
        )
    yield table(["ten times the input", "seconds", "peak MB"], rows)
