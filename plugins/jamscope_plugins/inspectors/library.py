"""The emitter types that a model was trained on, kept for looking up. They hold the exceptions that no rule predicts.

A list matches an entry when its RF and PRI stay within the entry's ranges and fill much of them, its
width is the same, and its values change from pulse to pulse in the same way.
"""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import Arrays, Batch, Verdict, setting
from jamscope_plugins.inspectors.mixture import causes
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.pulse_features.strays import strays
from jamscope_plugins.pulse_features.swings import swings

log = logging.getLogger(__name__)
# The columns of a signature. Each pair, and each half of CHANGE, is for RF and then for PRI.
LOW, HIGH, FLOOR, LOG_PW, PULSES, FOREIGN, SLOPE, CHANGE = np.s_[0:2, 2:4, 4:6, 6, 7, 8:12, 12:14, 14:]
PIECE = 128  # pulses
ROOM = 0.15  # of an entry's range, by which a list may pass it
TIE = 0.5  # in the sum of the squared differences
MOST_CHANGE = 0.3  # the RMS difference in autocorrelation allowed at 128 pulses


@attrs.frozen
class Library:
    """Answers from the stored types where a list matches one. `pw_tolerance` is a share of the width."""

    name = "library"
    pw_tolerance: float = setting(0.03, above=0, at_most=1)

    def fit(self, batches: Iterable[Batch]) -> Arrays:
        """Lists with one type and label that match each other become one entry, so a type may have several."""
        groups: dict[tuple[str | None, str], list[tuple[np.ndarray, dict[str, str]]]] = {}
        mixed = []
        for batch in batches:
            mixed += [each.id for each, cause in zip(batch.examples, causes(batch), strict=True) if cause]
            for part in _with_pieces(batch):
                for each, signature in zip(part.examples, signatures(part), strict=True):
                    answer = {**each.targets, "matched_type": each.origin}
                    groups.setdefault((each.tags.get("type"), answer["label"]), []).append((signature, answer))
        if mixed:
            log.warning("%d lists, such as %s, seem to mix emitters; each is stored as one type", len(mixed), mixed[0])
        entries, answers = [], []
        for group in groups.values():
            lists = np.array([signature for signature, _ in group])
            left = np.argsort(-lists[:, PULSES], kind="stable")
            while len(left):
                alike = self.misfit(lists[left], lists[left[0]]) <= 1
                alike[0] = True
                entries.append(_merged(lists[left[alike]]))
                answers.append(group[left[0]][1])
                left = left[~alike]
        log.info("the library has %d entries", len(entries))
        text = json.dumps(answers, separators=(",", ":")).encode()
        return {"entries": np.array(entries, np.float32), "answers": np.frombuffer(text, np.uint8)}

    def bind(self, memory: Arrays) -> "Lookup":
        order, answers = np.argsort(memory["entries"][:, LOG_PW]), json.loads(memory["answers"].tobytes())
        return Lookup(self.name, self, memory["entries"][order], [answers[at] for at in order])

    def misfit(self, lists: np.ndarray, entries: np.ndarray) -> np.ndarray:
        """The largest of the differences between signatures, each over its limit: a match is 1 or less."""
        return self.differences(lists, entries).max(axis=-1)

    def differences(self, lists: np.ndarray, entries: np.ndarray) -> np.ndarray:
        own, stored = (each[..., HIGH] - each[..., LOW] for each in (lists, entries))
        slack = np.sqrt(128 / np.minimum(np.minimum(lists[..., PULSES], entries[..., PULSES]), 128))[..., None]
        outside = np.maximum(entries[..., LOW] - lists[..., LOW], lists[..., HIGH] - entries[..., HIGH])
        floor = np.maximum(lists[..., FLOOR], entries[..., FLOOR])
        changes = (lists[..., CHANGE] - entries[..., CHANGE]) ** 2
        parts = [
            np.maximum(outside, 0) / (ROOM * stored + 2 * floor),
            np.abs(np.log((own + 4 * floor) / (stored + 4 * floor))) / (0.7 * slack**2),
            np.sqrt(changes.reshape(*changes.shape[:-1], 2, -1).mean(axis=-1)) / (MOST_CHANGE * slack),
            np.abs(lists[..., SLOPE] - entries[..., SLOPE]) / (0.5 * slack),
            np.abs(lists[..., LOG_PW] - entries[..., LOG_PW])[..., None] / self.pw_tolerance,
            np.abs(lists[..., FOREIGN] - entries[..., FOREIGN]) / (0.5 * entries[..., FOREIGN] + 0.01),
        ]
        return np.concatenate(parts, axis=-1)


@attrs.frozen(eq=False)
class Lookup:
    """`entries` are in order of width, so that a list meets only the few that could match it."""

    name: str
    library: Library
    entries: np.ndarray
    answers: list[dict[str, str]]

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        lists, reach = signatures(batch), self.library.pw_tolerance
        spans = np.searchsorted(self.entries[:, LOG_PW], lists[:, [LOG_PW]] + [-reach, reach])
        return [self._answer(signature, *span) for signature, span in zip(lists, spans, strict=True)]

    def _answer(self, signature: np.ndarray, first: int, end: int) -> dict[str, Any]:
        if first == end:
            return {}
        differences = self.library.differences(signature, self.entries[first:end])
        distance = np.where(differences.max(axis=1) <= 1, np.sum(differences**2, axis=1), np.inf)
        if np.isinf(distance.min()):
            return {}
        answer, *close = (
            self.answers[first + at] for at in np.argsort(distance) if distance[at] <= distance.min() + TIE
        )
        rival = next((each for each in close if each["label"] != answer["label"]), None)
        note = rival and f"matches {rival['matched_type']} ({rival['label']}) about as well"
        return answer | {"nearest": answer["label"], "note": note}


def signatures(batch: Batch) -> np.ndarray:
    swing, lists, pulses = batch.derive(swings), batch.derive(restored), len(batch.examples[0])
    foreign = (found := batch.derive(strays)).shares * found.many[:, None]
    steady = np.column_stack([np.log(lists.pw_us), np.full(len(foreign), pulses)])
    return np.hstack(
        [swing.low, swing.high, swing.floor, steady, foreign, swing.slope, swing.change.reshape(len(foreign), -1)]
    )


def _with_pieces(batch: Batch) -> Iterator[Batch]:
    """A type that changes slowly looks different in a short list, so a long one's pieces are stored too."""
    yield batch
    if (length := len(batch.examples[0])) >= 2 * PIECE:
        spans = [np.s_[:, at : at + PIECE] for at in range(0, length - PIECE + 1, PIECE)]
        yield Batch(
            [attrs.evolve(each, values=each.values[at]) for each in batch.examples for at in spans], batch.backend
        )


def _merged(lists: np.ndarray) -> np.ndarray:
    entry = np.average(lists, axis=0, weights=lists[:, PULSES])
    entry[LOW], entry[HIGH], entry[PULSES] = (
        lists[:, LOW].min(axis=0),
        lists[:, HIGH].max(axis=0),
        lists[:, PULSES].sum(),
    )
    return entry
