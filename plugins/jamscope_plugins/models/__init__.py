"""The shipped models. `jamscope train NAME` rebuilds each."""

from pathlib import Path

# A file goes to the first that can take it, so the one that takes any rate comes last.
SHIPPED = {name: Path(__file__).parent / name for name in ("radar", "gnss")}
