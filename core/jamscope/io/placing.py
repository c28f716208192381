"""`--centre` and `--start`, which place a recording in frequency and time, whatever its reader."""

import copy
import logging
from datetime import datetime, timedelta

import attrs

from jamscope.contracts.data import Recording
from jamscope.types.errors import JamscopeError
from jamscope.types.iq_recording import IQRecording
from jamscope.types.read_options import ReadOptions
from jamscope.types.sigmf import SigMFSource
from jamscope.types.utc import utc_text

log = logging.getLogger(__name__)
LOWEST_LIKELY_CENTRE_HZ = 100e3  # a lower one was probably meant in MHz
LONGEST_SKIP_S = 3e9  # a century: any more is no true count of lost samples


def placed(recording: Recording, options: ReadOptions) -> Recording:
    """The recording at the options' centre and start, in its SigMF metadata too."""
    flags = {"--centre": options.centre, "--start": options.start}
    given = [flag for flag, value in flags.items() if value is not None]
    if not given:
        return recording
    if not isinstance(recording, IQRecording):
        for flag in given:
            log.warning("%s is no continuous IQ recording, so %s is not used", recording.name, flag)
        return recording
    if options.centre is not None:
        recording = _tuned(recording, options.centre)
    if options.start and not recording.clock and not _has_known_skips(recording):
        log.warning("%s has pauses of unknown length, so --start is not used", recording.name)
        options = attrs.evolve(options, start=None)
        if options.centre is None:
            return recording
    if options.start is not None:
        recording = _started(recording, options.start)
    if recording.live:
        return recording
    return attrs.evolve(recording, source=_source(recording, options))


def _tuned(recording: IQRecording, centre: float) -> IQRecording:
    name = recording.name
    stated = sorted({known for known in recording.centres if known is not None})
    if len(stated) > 1:
        raise JamscopeError(
            f"{name} was tuned to {len(stated)} frequencies in turn, so no one --centre fits it: "
            "leave that out, or correct its metadata"
        )
    if stated and stated != [centre]:
        log.warning("%s says %.12g, but --centre %.12g wins", name, stated[0], centre)
    if 0 < centre < LOWEST_LIKELY_CENTRE_HZ:
        message = "%s: the centre is only %g Hz; for %.12g MHz, pass --centre %.12gM"
        log.warning(message, name, centre, centre, centre)
    if recording.real:
        message = "%s has real samples, so --centre is their 0 Hz, and they hold %.12g to %.12g MHz"
        log.info(message, name, centre / 1e6, (centre + recording.rate / 2) / 1e6)
    return attrs.evolve(recording, centres=[centre] * len(recording.stretches))


def _has_known_skips(recording: IQRecording) -> bool:
    return sum(abs(seconds) for _, seconds in recording.skips) < LONGEST_SKIP_S


def _started(recording: IQRecording, start: datetime) -> IQRecording:
    """All of the file's own times move together, so that the pauses between captures stay."""
    if not recording.clock:
        clock = [(0, start)]
        skipped_s = 0.0
        for sample, seconds in recording.skips:
            skipped_s += seconds
            clock.append((sample, start + timedelta(seconds=sample / recording.rate + skipped_s)))
        return attrs.evolve(recording, clock=clock)
    first_sample, first_time = recording.clock[0]
    stated = recording.timeline.utc_at(0)
    stated = stated or first_time - timedelta(seconds=first_sample / recording.rate)
    if stated != start and not recording.live:
        message = "%s says %s, but --start %s wins"
        log.warning(message, recording.name, utc_text(stated), utc_text(start))
    later = [(sample, start + (time - stated)) for sample, time in recording.clock if sample > 0]
    return attrs.evolve(recording, clock=[(0, start), *later])


def _source(recording: IQRecording, options: ReadOptions) -> SigMFSource:
    source = recording.sigmf
    assert source, "only a stream has none"
    metadata = copy.deepcopy(source.metadata)
    origin = int(metadata["global"].get("core:offset", 0))
    captures = metadata["captures"]
    if not captures or captures[0]["core:sample_start"] > origin:
        captures.insert(0, {"core:sample_start": origin})
    for capture in captures:
        given: dict[str, float | str] = {}
        if options.centre is not None:
            given["core:frequency"] = options.centre
        if options.start is not None:
            sample = max(int(capture["core:sample_start"]) - origin, 0)
            given["core:datetime"] = utc_text(recording.timeline.utc_at(sample) or options.start)
        capture.update(given)
    return attrs.evolve(source, metadata=metadata, given_keys=tuple(given))
