"""The emitter types that a model was trained on, kept for looking up.

They hold the exceptions that no rule predicts. signatures.py says when a list matches one.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from jamscope.plugin import Arrays, Batch, Inspector, JamscopeError, Verdict, setting
from jamscope_plugins.inspectors.mixture import causes
from jamscope_plugins.inspectors.signatures import (
    LOG_PW,
    PULSES,
    REFERENCE_PULSES,
    differences,
    is_match,
    merge,
    signatures,
    signatures_0_2,
)
from jamscope_plugins.pulse_features.stacked import PW, RF, as_heard

log = logging.getLogger(__name__)

PIECE_PULSES = REFERENCE_PULSES  # the shortest piece that gets no wider limits than a whole list
# Two matches are about as good when their sums of squared differences are this close. The value is
# empirical, and decides only whether the verdict's note names the second.
TIE_MARGIN = 0.5

Answer = dict[str, str]  # the fields that a match gives a verdict: the targets and `matched_type`


class Entry(NamedTuple):
    """The signature of one list, or of several merged, and what a match with it means."""

    signature: np.ndarray
    answer: Answer


@attrs.frozen
class Library(Inspector):
    """Answers from the stored types where a list matches one.

    `pw_tolerance` is the share of the width by which the two may differ.
    """

    name = "library"
    pw_tolerance: float = setting(0.03, above=0, at_most=1)

    def fit(self, batches: Iterable[Batch]) -> Arrays:
        """The state holds the `entries` (entries, columns), and the JSON of their `answers`.

        `sets_aside` marks it as one from after release 0.2.
        """
        by_type_and_label = defaultdict(list)
        mixed_ids = []
        for batch in batches:
            _require_rf_and_width(batch)
            mixed_ids += _mixed_ids(batch)
            for part in _with_pieces(batch):
                for pulse_list, signature in zip(part.examples, signatures(part), strict=True):
                    answer = {**pulse_list.targets, "matched_type": pulse_list.origin}
                    key = (pulse_list.tags.get("type"), answer["label"])
                    by_type_and_label[key].append(Entry(signature, answer))
        if mixed_ids:
            log.warning(
                "lists that seem to mix emitters are each stored as one type: %d, such as %s",
                len(mixed_ids),
                mixed_ids[0],
            )

        entries: list[Entry] = []
        for group in by_type_and_label.values():
            entries += self._merge_alike(group)
        log.info("the library has %d entries", len(entries))
        answers = json.dumps([entry.answer for entry in entries], separators=(",", ":"))
        return {
            "entries": np.array([entry.signature for entry in entries], np.float32),
            "answers": np.frombuffer(answers.encode(), np.uint8),
            "sets_aside": np.ones(1, np.uint8),
        }

    def bind(self, state: Arrays) -> "Lookup":
        entries = state["entries"]
        answers = json.loads(state["answers"].tobytes())
        by_width = np.argsort(entries[:, LOG_PW])
        sorted_answers = [answers[index] for index in by_width]
        describe = signatures if "sets_aside" in state else signatures_0_2
        return Lookup(self.name, self.pw_tolerance, entries[by_width], sorted_answers, describe)

    def _merge_alike(self, group: list[Entry]) -> Iterator[Entry]:
        """Merges the longest list with those that match it, and then does so with the rest.

        So a type whose lists differ gets several entries.
        """
        lists = np.array([entry.signature for entry in group])
        remaining = np.argsort(-lists[:, PULSES], kind="stable")
        while len(remaining):
            longest = remaining[0]
            alike = is_match(differences(lists[remaining], lists[longest], self.pw_tolerance))
            alike[0] = True  # a signature with NaN does not match even itself
            yield Entry(merge(lists[remaining[alike]]), group[longest].answer)
            remaining = remaining[~alike]


@attrs.frozen(eq=False)
class Lookup(Inspector):
    """Gives each list the answer of the entry that it matches best.

    `entries` are in order of width, so that a list meets only the few that could match it.
    """

    name: str
    pw_tolerance: float
    entries: np.ndarray
    answers: list[Answer]
    describe: Callable[[Batch], np.ndarray]  # gives the lists' signatures

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        lists = self.describe(batch)
        stored_widths = self.entries[:, LOG_PW]
        starts = np.searchsorted(stored_widths, lists[:, LOG_PW] - self.pw_tolerance)
        stops = np.searchsorted(stored_widths, lists[:, LOG_PW] + self.pw_tolerance)
        return [
            _verdict_fields(self._best_answers(signature, start, stop))
            for signature, start, stop in zip(lists, starts, stops, strict=True)
        ]

    def _best_answers(self, signature: np.ndarray, start: int, stop: int) -> list[Answer]:
        """The answer of the best match among `entries[start:stop]`, then any about as good."""
        if start == stop:
            return []
        found = differences(signature, self.entries[start:stop], self.pw_tolerance)
        matches = is_match(found)
        if not matches.any():
            return []
        distances = np.where(matches, np.sum(found**2, axis=1), np.inf)
        best_first = np.argsort(distances)
        about_as_good = distances[best_first] <= distances.min() + TIE_MARGIN
        return [self.answers[start + index] for index in best_first[about_as_good]]


def _verdict_fields(answers: list[Answer]) -> dict[str, Any]:
    """The first answer, with a note if another has a different label."""
    if not answers:
        return {}
    best, *others = answers
    note = None
    for other in others:
        if other["label"] != best["label"]:
            note = f"matches {other['matched_type']} ({other['label']}) about as well"
            break
    return best | {"nearest": best["label"], "note": note}


def _require_rf_and_width(batch: Batch) -> None:
    lacks = np.isnan(batch.derive(as_heard)[:, [RF, PW]]).any(axis=(1, 2))
    if lacks.any():
        raise JamscopeError(
            f"the list {batch.examples[lacks.argmax()].id} lacks an RF or a width, and a library "
            "needs both: add those columns (see --columns)"
        )


def _mixed_ids(batch: Batch) -> list[str]:
    """The ids of the lists that seem to mix emitters."""
    lists_and_causes = zip(batch.examples, batch.derive(causes), strict=True)
    return [pulse_list.id for pulse_list, cause in lists_and_causes if cause]


def _with_pieces(batch: Batch) -> Iterator[Batch]:
    """The batch, and then its lists cut into pieces, if they are long enough for two.

    A type that changes slowly looks different in a short list, so the pieces are stored too.
    """
    yield batch
    length = len(batch.examples[0])
    if length < 2 * PIECE_PULSES:
        return
    pieces = []
    for pulse_list in batch.examples:
        for start in range(0, length - PIECE_PULSES + 1, PIECE_PULSES):
            values = pulse_list.values[:, start : start + PIECE_PULSES]
            pieces.append(attrs.evolve(pulse_list, values=values))
    yield Batch(pieces, batch.backend)
