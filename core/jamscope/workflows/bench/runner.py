"""Running each candidate's trial in each run, or finding its result in the journal."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

import attrs

from jamscope.parallel.workers import Workers
from jamscope.types.errors import JamscopeError, Unfit, describe
from jamscope.workflows.bench.candidates import Candidate
from jamscope.workflows.bench.journal import Journal, key_of
from jamscope.workflows.bench.row import BenchRow, Measures
from jamscope.workflows.bench.runs import Run
from jamscope.workflows.bench.setup import Setup
from jamscope.workflows.bench.terms import Terms

log = logging.getLogger(__name__)


@attrs.frozen
class Failed:
    error: str
    is_unfit: bool


def measure_rows(
    kind: str, candidates: Sequence[Candidate], terms: Terms, runs: Sequence[Run], workers: Workers
) -> Iterator[BenchRow]:
    """Each row comes as soon as it is whole. One that fails in any run has only its error."""
    found: dict[Candidate, dict[Run, Measures]] = {candidate: {} for candidate in candidates}
    unfit: dict[str, str] = {}
    for number, run in enumerate(runs, 1):
        if len(runs) > 1:
            log.info("run %d of %d: %s", number, len(runs), run)
        for candidate, outcome in _outcomes(list(found), Setup(kind, terms, run), workers):
            row = partial(BenchRow, kind, candidate.name, candidate.source)
            if isinstance(outcome, Measures):
                found[candidate][run] = outcome
                if number == len(runs):
                    yield row(found[candidate])
                continue
            del found[candidate]
            if outcome.is_unfit:
                unfit[candidate.name] = outcome.error
            else:
                yield row(error=outcome.error)
    if len(unfit) == len(candidates):
        raise JamscopeError(f"no {kind} fits these examples: {'; '.join(unfit.values())}")
    if unfit:
        log.info("not made for these examples, and left out: %s", ", ".join(unfit))


def _outcomes(
    candidates: list[Candidate], setup: Setup, workers: Workers
) -> Iterator[tuple[Candidate, Measures | Failed]]:
    journal = setup.terms.journal
    test_key = setup.terms.test_key(setup.run)
    keys = {candidate: key_of(test_key, candidate.key) for candidate in candidates}
    kept = {candidate: journal.measures(key) for candidate, key in keys.items()}
    missing = [candidate for candidate in candidates if kept[candidate] is None]
    if len(missing) < len(candidates):
        message = "%d of %d rows are finished already, in %s"
        log.info(message, len(candidates) - len(missing), len(candidates), journal.folder)
    if missing:
        setup.check()
    if workers.scheduler:  # a cluster's machines do not share the journal's folder
        setup.terms = attrs.evolve(setup.terms, journal=Journal())
    fresh = workers.map(partial(_attempt, setup), missing, threads=False)
    for candidate in candidates:
        outcome = kept[candidate] or next(fresh)
        if candidate in missing and isinstance(outcome, Measures):
            journal.keep_measures(keys[candidate], outcome)
        yield candidate, outcome
    next(fresh, None)  # which lets the workers go


def _attempt(setup: Setup, candidate: Candidate) -> Measures | Failed:
    try:
        return candidate.trial(setup)
    except Exception as error:  # a plugin can fail in any way
        return Failed(describe(error), isinstance(error, Unfit))
