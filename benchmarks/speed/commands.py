"""Whole commands: today's, and those of release 0.2."""

import os
import subprocess
import sys
from pathlib import Path

import attrs

from benchmarks.shared import ROOT

RELEASE_0_2 = "05058e1"
MAIN = "from jamscope.cli.app import main; main()"  # where 0.2 starts


@attrs.frozen
class Command:
    """Python with these `arguments`, run in a `folder`. The `site` comes first on its path."""

    arguments: tuple[str, ...]
    folder: Path
    site: Path | None = None

    def run(self, *more: object) -> list[None]:
        environment = os.environ | ({"PYTHONPATH": str(self.site)} if self.site else {})
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        command = [sys.executable, *self.arguments, *map(str, more)]
        subprocess.run(command, cwd=self.folder, env=environment, check=True, capture_output=True)
        return []


def todays_recognize(folder: Path, device: str) -> Command:
    own = folder / "today"
    own.mkdir()
    if device != "auto":
        (own / "engine.toml").write_text(f'[engine]\ndevice = "{device}"')
    return Command(("-m", "jamscope", "recognize"), own)


def released_recognize(folder: Path) -> Command:
    """It is installed from this repository's history, and shares today's other packages."""
    own = folder / "release"
    source = f"git+{ROOT.as_uri()}@{RELEASE_0_2}"
    Command(("-m", "pip", "install"), folder).run("--no-deps", "--target", own / "site", source)
    return Command(("-c", MAIN, "recognize"), own, own / "site")
