"""The shipped models. `jamscope train NAME` rebuilds each."""

from pathlib import Path

# A file goes to the first that can take it, so gnss, which takes any rate, comes after radar.
SHIPPED = {name: Path(__file__).parent / name for name in ("radar", "gnss", "pulses")}
