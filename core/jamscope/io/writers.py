"""Saving examples, in the forms that `--data` reads back. Both write within a draft folder."""

import json
from collections.abc import Iterable
from pathlib import Path

import attrs
import numpy as np

from jamscope.io.text import csv_lines, spreadsheet_text
from jamscope.io.writing import creating
from jamscope.types.pulse_list import PulseList
from jamscope.types.sigmf import SIGMF_DATA, SIGMF_META, SigMFSource, core_fields
from jamscope.types.window import Window

PULSE_HEADINGS = ("list", "toa_us", "rf_mhz", "pw_us", "aoa_deg", "amp_db")
DECIMALS = 5  # 10 ps and 10 Hz, which is finer than any receiver measures


@attrs.frozen
class SigMFWriter:
    """A SigMF pair for each window, in a folder for each label."""

    def path_for(self, example: Window, number: int) -> Path:
        label = example.targets["label"]
        return Path(label, f"{label}_{number:05}{SIGMF_META}")

    def write(self, examples: Iterable[Window], path: Path) -> None:
        """Windows of one rate, end to end, each annotated with its label."""
        windows = list(examples)
        first = windows[0]
        data = path.with_suffix(SIGMF_DATA)
        centre = first.centre + first.middle if first.centre else None
        metadata = SigMFSource.of(data, "cf32_le", first.rate, frequency=centre).metadata
        description = "Simulated by jamscope"
        if first.origin:
            description = f"From {first.origin}, sample {first.start}"
        metadata["global"]["core:description"] = description
        start = 0
        with creating(data) as file:
            for window in windows:
                file.write(window.samples.astype("<c8").tobytes())
                label = window.targets["label"]
                fields = {"sample_start": start, "sample_count": len(window), "label": label}
                metadata["annotations"].append(core_fields(fields))
                start += len(window)
        with creating(path) as file:
            file.write(json.dumps(metadata, indent=2).encode())


@attrs.frozen
class PulseTableWriter:
    """One CSV table for all lists, which are numbered from 0."""

    def path_for(self, example: PulseList, number: int) -> Path:
        return Path("pulses.csv")

    def write(self, examples: Iterable[PulseList], path: Path) -> None:
        targets: list[str] = []
        with creating(path) as file:
            for number, pulse_list in enumerate(examples):
                if number == 0:
                    targets = list(pulse_list.targets)
                    file.write(csv_lines([[*PULSE_HEADINGS, "type", *targets]]))
                names = [spreadsheet_text(pulse_list.origin)]
                names += [pulse_list.targets.get(target, "") for target in targets]
                rf, _, width, angle, amplitude = pulse_list.values
                columns = [pulse_list.arrivals_us, rf, width, angle, amplitude]
                pulses = np.round(columns, DECIMALS).T.tolist()
                file.write(csv_lines([number, *pulse, *names] for pulse in pulses))
