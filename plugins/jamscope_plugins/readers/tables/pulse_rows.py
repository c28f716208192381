"""From a table's rows, one for each pulse, to its lists."""

import itertools
from decimal import Decimal
from pathlib import Path
from typing import NoReturn
from unicodedata import normalize

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, PulseList, PulseTable
from jamscope_plugins.readers.tables import numbers
from jamscope_plugins.readers.tables.headings import UNITS, Column
from jamscope_plugins.readers.tables.sheet import Rows

MOST_PULSES = 20_000_000
CHUNK = 1 << 15  # rows held as text at once
TEXTS = ("list", "type", "label", "rf_modulation", "pri_modulation")


@attrs.define
class PulseRows:
    """A list's rows need not be together, so the table's numbers are all read before any list is made."""

    path: Path
    columns: dict[str, Column]
    width: int
    continental: bool = False  # its separator is the semicolon, so a point may group thousands
    _mark: str | None = None
    _epoch: Decimal | None = None
    _texts: dict[tuple[str, ...], int] = attrs.field(factory=dict)  # each row's text cells, numbered

    def read(self, rows: Rows) -> PulseTable:
        parts: list[dict[str, np.ndarray]] = []
        while chunk := list(itertools.islice(rows, CHUNK)):
            if len(parts) * CHUNK + len(chunk) > MOST_PULSES:
                raise JamscopeError(f"{self.path} has over {MOST_PULSES:,} pulses, the limit for a table: split it")
            parts.append(self._parse(chunk))
        if not parts:
            raise JamscopeError(f"{self.path} has no pulses under its heading row")
        table = {key: np.concatenate([part.pop(key) for part in parts]) for key in list(parts[0])}
        texts = [self._named(cells, table["row"], table["text"], code) for cells, code in self._texts.items()]
        key = next((kind for kind in TEXTS[:3] if kind in self.columns), None)
        ids: dict[str, int] = {}
        owner = np.array([ids.setdefault(each[key] if key else self.path.stem, len(ids)) for each in texts])
        order = np.argsort(owner := owner[table["text"]], kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(owner[order])) + 1)
        lists = [
            self._list(name, {kind: values[at] for kind, values in table.items()}, texts)
            for name, at in zip(ids, groups, strict=True)
        ]
        return PulseTable(str(self.path), lists, [int(table["row"][at[0]]) for at in groups])

    def _parse(self, chunk: list[tuple[int, list[str]]]) -> dict[str, np.ndarray]:
        for row, cells in chunk:
            if len(cells) != self.width:
                if "".join(cells[self.width :]).strip():
                    self._refuse(row, f"it has {len(cells)} cells under {self.width} headings; is a comma in a number?")
                cells[:] = (cells + [""] * self.width)[: self.width]
        found, columns = (
            {"row": np.array([row for row, _ in chunk])},
            list(zip(*(cells for _, cells in chunk), strict=True)),
        )
        measured = {kind: columns[each.at] for kind, each in self.columns.items() if kind in UNITS}
        self._mark = self._mark or numbers.decimal_mark(itertools.chain(*zip(*measured.values(), strict=True)))
        for kind, texts in measured.items():
            try:
                found[kind] = self._numbers(kind, texts) * self.columns[kind].scale
            except numbers.BadCell as error:
                self._refuse(found["row"][error.at], f"under {self.columns[kind].heading}, {error}")
        named = [columns[self.columns[kind].at] if kind in self.columns else [""] * len(chunk) for kind in TEXTS]
        codes = [self._texts.setdefault(cells, len(self._texts)) for cells in zip(*named, strict=True)]
        return found | {"text": np.array(codes)}

    def _numbers(self, kind: str, cells: tuple[str, ...]) -> np.ndarray:
        if kind in ("aoa", "amp"):
            return numbers.parse(cells, self._mark, optional=True)
        if self.continental and self._mark is None:
            numbers.refuse_grouped(cells)
        values = numbers.parse(cells, self._mark)
        if kind != "toa":
            return values
        rounded = [at for at, cell in enumerate(cells) if "E+" in cell]
        if len(rounded) > len(cells) / 2:
            exponent = min(int(Decimal(numbers.plain(cells[at], self._mark)).as_tuple().exponent) for at in rounded)
            if 10.0**exponent * (self.columns[kind].scale or 1) > 1:
                raise numbers.BadCell(rounded[0], f"{cells[rounded[0]]} has lost digits: save the times in full")
        return self._from_epoch(cells, values)

    def _from_epoch(self, cells: tuple[str, ...], values: np.ndarray) -> np.ndarray:
        """Nanoseconds since 1970 are past a float's precision, which would show as jitter; Decimal is exact."""
        if not np.isfinite(values).all():
            return values
        if self._epoch is None:
            late = abs(values[0]) * (self.columns["toa"].scale or 1) > 1e10
            self._epoch = Decimal(numbers.plain(cells[0], self._mark) if late else 0)
        if not self._epoch:
            return values
        return np.array([Decimal(numbers.plain(cell, self._mark)) - self._epoch for cell in cells], float)

    def _named(self, cells: tuple[str, ...], rows: np.ndarray, codes: np.ndarray, code: int) -> dict[str, str]:
        named = {
            kind: normalize("NFC", cell.strip())
            for kind, cell in zip(TEXTS, cells, strict=True)
            if kind in self.columns
        }
        for at, (kind, text) in enumerate(named.items()):
            if "\ufffd" in text:
                self._refuse(rows[np.argmax(codes == code)], f"its {kind} is not UTF-8: save the file as CSV UTF-8")
            if not text and at == 0 and kind in TEXTS[:3]:
                self._refuse(rows[np.argmax(codes == code)], f"the cell under {self.columns[kind].heading} is empty")
        spelt = {kind: "_".join(named[kind].lower().replace("-", " ").split()) for kind in TEXTS[3:] if kind in named}
        return {kind: text for kind, text in (named | spelt).items() if text}

    def _list(self, name: str, pulses: dict[str, np.ndarray], texts: list[dict[str, str]]) -> PulseList:
        rows, said = pulses["row"], dict[str, str]()
        for code, at in sorted(
            zip(*np.unique(pulses["text"], return_index=True), strict=True), key=lambda each: each[1]
        ):
            for kind, text in texts[code].items():
                if said.setdefault(kind, text) != text:
                    cause = f"the list {name} changes its {kind} from {said[kind]} to {text}"
                    self._refuse(rows[at], f"{cause}: a list holds one emitter's pulses, so give each its own list")
        rf, pw = (self._positive(kind, pulses[kind], rows) for kind in ("rf", "pw"))
        pri = self._intervals(name, pulses)
        if len(pri) and np.median(pw) >= np.median(pri):
            self._refuse(rows[0], f"in the list {name} the pulses are longer than their intervals: check the units")
        rest = [pulses.get(kind, np.full(len(rows), np.nan)) for kind in ("aoa", "amp")]
        values = np.stack([rf, np.append(pri, pri[-1] if len(pri) else np.nan), pw, *rest])
        targets = {kind: said[kind] for kind in TEXTS[2:] if kind in said}
        return PulseList(name, values, targets, {"type": said["type"]} if "type" in said else {})

    def _intervals(self, name: str, pulses: dict[str, np.ndarray]) -> np.ndarray:
        """One fewer than the pulses. A first PRI that is empty or 0 means each is the time since the last pulse."""
        rows = pulses["row"]
        if "pri" in pulses:
            kept = slice(1, None) if not pulses["pri"][0] > 0 and not pulses["pri"][0] < 0 else slice(-1)
            return self._positive("pri", pulses["pri"][kept], rows[kept])
        intervals = np.diff(self._finite("toa", pulses["toa"], rows))
        if (wrong := intervals <= 0).any():
            cause = (
                f"time runs backwards in the list {name}: if a new list starts here, add a list column; else sort it"
            )
            if not intervals[wrong.argmax()]:
                cause = f"time stands still in the list {name}: remove the repeated pulse, or save more digits"
            self._refuse(rows[wrong.argmax() + 1], cause)
        return intervals

    def _finite(self, kind: str, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not (finite := np.abs(values) < 1e30).all():
            cause = "is empty or NaN" if np.isnan(values[finite.argmin()]) else "is too large"
            self._refuse(rows[finite.argmin()], f"the cell under {self.columns[kind].heading} {cause}")
        return values

    def _positive(self, kind: str, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if (wrong := self._finite(kind, values, rows) <= 1e-9).any():
            self._refuse(rows[wrong.argmax()], f"{self.columns[kind].heading} must be above 0")
        return values

    def _refuse(self, row: int, cause: str) -> NoReturn:
        raise JamscopeError(f"{self.path}, row {row}: {cause}")
