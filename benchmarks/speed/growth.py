"""Whole commands, start-up included, on some input and on ten times as much."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.markdown import table
from benchmarks.speed.recordings import write_ci16

GROWTH = 10
# The smaller inputs.
RECOGNIZED_WINDOWS = 448
SIMULATED_PER_TYPE = 10
EVALUATED_PER_TYPE = 100
# A child's peak memory starts from its parent's, so this small program stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
MAXRSS_PER_MB = 1 << 20 if sys.platform == "darwin" else 1 << 10  # it counts bytes, or else kB


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # of resident memory, in the largest of its processes


def sections(folder: Path, device: str) -> Iterator[str]:
    commands = {
        "`recognize`, 430 MB jammed, with a report": _recognize,
        "`simulate radar`, 80 windows": _simulate,
        "`evaluate --model gnss`, 2,400 windows": _evaluate,
    }
    yield growth_table(folder, device, commands)


def growth_table(folder: Path, device: str, commands: dict[str, Callable[..., Cost]]) -> str:
    (folder / "engine.toml").write_text(f'[engine]\ndevice = "{device}"')
    rows = []
    for title, command in commands.items():
        command(folder, scale=1)  # fills the caches
        small = command(folder, scale=1)
        large = command(folder, scale=GROWTH)
        seconds = _change(small.seconds, large.seconds, digits=1)
        peak_mb = _change(small.peak_mb, large.peak_mb, digits=0)
        rows.append([title, seconds, peak_mb])
    return table(["ten times the input", "seconds", "peak MB"], rows)


def measure(folder: Path, arguments: str, stream: Iterable[bytes] = ()) -> Cost:
    """Runs `jamscope` with these arguments, in the folder, with the stream on standard input."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "jamscope", *arguments.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        process.stdin.writelines(stream)
        maxrss, _ = process.communicate()
    if process.returncode:
        raise RuntimeError(f"jamscope {arguments} failed")
    return Cost(time.perf_counter() - started, int(maxrss) / MAXRSS_PER_MB)


def _recognize(folder: Path, scale: int) -> Cost:
    write_ci16(folder / "long.ci16", "radar", scale * RECOGNIZED_WINDOWS, jammed=True)
    return measure(folder, "recognize long.ci16 --rate 400M --report long.html --events long.csv")


def _simulate(folder: Path, scale: int) -> Cost:
    shutil.rmtree(folder / "made", ignore_errors=True)
    return measure(folder, f"simulate radar --out made --count {scale * SIMULATED_PER_TYPE}")


def _evaluate(folder: Path, scale: int) -> Cost:
    return measure(folder, f"evaluate --model gnss --count {scale * EVALUATED_PER_TYPE}")


def _change(small: float, large: float, digits: int) -> str:
    return f"{small:.{digits}f} → {large:.{digits}f} ({large / small:.2f}×)"
