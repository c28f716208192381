"""Running each candidate's trial in each run, or finding its result in the journal."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

import attrs

from jamscope.parallel.workers import Workers
from jamscope.types.errors import JamscopeError, Unfit, describe
from jamscope.workflows.bench.candidates import PIPELINE, Candidate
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
    candidates: Sequence[Candidate], terms: Terms, runs: Sequence[Run], workers: Workers
) -> Iterator[BenchRow]:
    """Each row comes as soon as it is whole. One that fails in any run has only its error."""
    found: dict[Candidate, dict[Run, Measures]] = {candidate: {} for candidate in candidates}
    failures: dict[str, Failed] = {}
    draws = 1 if terms.spans else len({run.seed for run in runs})  # of different test examples
    for number, run in enumerate(runs, 1):
        if len(runs) > 1:
            log.info("run %d of %d: %s", number, len(runs), run)
        for candidate, outcome in _outcomes(list(found), terms, run, workers):
            row = partial(BenchRow, terms.kind, candidate.name, candidate.source)
            if isinstance(outcome, Measures):
                found[candidate][run] = outcome
                if number == len(runs):
                    yield row(found[candidate], repeats=len(runs) // draws)
                continue
            del found[candidate]
            failures[candidate.name] = outcome
            if not outcome.is_unfit:
                yield row(error=outcome.error)
        if not found:
            causes = [f"{name}: {failure.error}" for name, failure in failures.items()]
            raise JamscopeError(f"no {terms.kind} could be measured. {'; '.join(causes)}")
    if unfit := [name for name, failure in failures.items() if failure.is_unfit]:
        log.info("not made for these examples, and left out: %s", ", ".join(unfit))


def _outcomes(
    candidates: list[Candidate], terms: Terms, run: Run, workers: Workers
) -> Iterator[tuple[Candidate, Measures | Failed]]:
    journal = terms.journal
    test_key = terms.test_key(run)
    keys = {candidate: key_of(test_key, candidate.key) for candidate in candidates}
    kept = {candidate: journal.measures(key) for candidate, key in keys.items()}
    missing = [candidate for candidate in candidates if kept[candidate] is None]
    if len(missing) < len(candidates):
        message = "%d of %d rows are finished already, in %s"
        log.info(message, len(candidates) - len(missing), len(candidates), journal.folder)
    if workers.scheduler and terms.kind == PIPELINE:  # a cluster does not share that folder
        terms = attrs.evolve(terms, journal=Journal())
    setup = Setup(terms, run)
    if missing:
        setup.check()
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
