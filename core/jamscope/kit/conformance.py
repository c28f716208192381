"""The checks that every component must pass, ours as much as anyone's."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence

import attrs
import cloudpickle
import numpy as np

from jamscope.config.config import Config
from jamscope.config.settings import Problems, structure
from jamscope.errors import JamscopeError, suggest
from jamscope.kit import subjects
from jamscope.kit.materials import Materials, arrays_in
from jamscope.kit.subjects import Outputs, Subject, Way
from jamscope.registry import KINDS, METHODS, Component

FIXES = {
    "form": "make it an @attrs.frozen class with a docstring, its kind's methods, and settings that TOML can hold",
    "shapes": "return what its Protocol in jamscope/protocols.py describes",
    "seed": "take all chance from the rng that it is given or from a seed setting, and keep no state between calls",
    "inputs": "work on a copy, and leave what it is given as it was",
    "batch": "use only an example's own values, never a mean or a maximum over the batch",
    "storage": "return a flat dictionary of numeric NumPy arrays from fitting, and keep nothing anywhere else",
    "direction": "make the score higher for the more unknown, and flag the high scores: negate it",
    "backends": "use only backend.xp and the backend's operations, or name those that it supports in `backends`",
}


@attrs.frozen
class Finding:
    """One check of one component. It passed if there is no `problem`."""

    kind: str
    name: str
    check: str
    problem: str | None = None

    def __str__(self) -> str:
        return f"{self.kind} {self.name}, {self.check}: " + (
            f"{self.problem}. Fix: {FIXES[self.check]}" if self.problem else "passes"
        )


def check(names: Sequence[str] = (), config: Config | None = None) -> Iterator[Finding]:
    """Of the components with these names, or else of all."""
    materials = Materials(config or Config())
    every = materials.config.registry.all()
    if missing := [name for name in names if name not in {each.name for each in every}]:
        raise JamscopeError(
            f"no component is called {missing[0]}; {suggest(missing[0], {each.name for each in every})}"
        )
    usable = {each.name for each in materials.backends}
    for component in every:
        # A backend that is an extra, and is not installed, is checked only when it is asked for.
        if component.name in names or not (names or (component.kind == "backend" and component.name not in usable)):
            yield from _findings(component, materials)


def assert_conforms(cls: type, kind: str, config: Config | None = None) -> None:
    """For pytest. `kind` is such as "generator" or "decider"; the class need not be installed."""
    if kind not in KINDS:
        raise JamscopeError(f"{kind} is no kind of component; {suggest(kind, KINDS)}")
    findings = _findings(Component(kind, cls, cls.__module__), Materials(config or Config()))
    if failures := [str(each) for each in findings if each.problem]:
        raise AssertionError("\n".join(failures))


def _findings(component: Component, materials: Materials) -> Iterator[Finding]:
    def finding(name: str, test: Callable[[], str | None]) -> Finding:
        try:
            problem = test()
        except Exception as error:  # a stranger's code can fail in any way
            problem = f"it raised {type(error).__name__}: {error}"
        return Finding(component.kind, getattr(component.cls, "name", component.cls.__name__), name, problem)

    made: list[tuple[Subject, Outputs]] = []

    def shapes() -> str | None:
        subject = getattr(subjects, component.kind)(component.cls(), materials)
        made.append((subject, outputs := subject.run(subject.inputs(), Way())))
        return subject.fault(outputs)

    # Nothing else can be tested of what cannot be built or run.
    for name, test in (("form", lambda: _form(component)), ("shapes", shapes)):
        yield (first := finding(name, test))
        if first.problem:
            return
    for name, test in _tests(*made[0], materials):
        yield finding(name, test)


def _form(component: Component) -> str | None:
    cls = component.cls
    if not (attrs.has(cls) and isinstance(getattr(cls, "name", None), str) and cls.__doc__):
        return "it lacks attrs, a name or a docstring"
    if lacking := [
        ways for ways in METHODS.get(component.kind, ()) if not any(hasattr(cls, way) for way in ways.split(" or "))
    ]:
        return f"it has no method {lacking[0]}"
    instance, problems = cls(), Problems()
    if cls.__setattr__ is object.__setattr__ or not isinstance(instance, Hashable):
        return "it is not frozen"
    table = json.loads(json.dumps(attrs.asdict(instance, filter=lambda field, _: field.init)))
    if structure(cls, table, "the setting", problems) != instance:
        return problems[0] if problems else "its settings change when they are saved and read"
    cloudpickle.dumps(instance)
    return None


def _tests(subject: Subject, plain: Outputs, materials: Materials) -> Iterator[tuple[str, Callable[[], str | None]]]:
    def differs(way: Way, problem: str, tolerance: float) -> str | None:
        other = subject.run(subject.inputs(), way)
        same = all(_close(np.asarray(a)[way.rows], np.asarray(b), tolerance) for a, b in zip(plain, other, strict=True))
        return None if same else problem

    def unchanged() -> str | None:
        subject.run(inputs := subject.inputs(), Way())
        same = all(
            np.array_equal(*pair, equal_nan=True)
            for pair in zip(arrays_in(inputs), arrays_in(subject.inputs()), strict=True)
        )
        return None if same else "it changed its input"

    def alone() -> str | None:
        found = (
            differs(Way(rows=rows), "an example's result depends on the others", 5e-3) for rows in np.s_[:1, -1:, 1::2]
        )
        return next(filter(None, found), None)

    def elsewhere() -> str | None:
        others = [each for each in materials.backends if each.name in (subject.backends or [each.name])]
        found = (differs(Way(backend=each), f"its result is another on {each.name}", 1e-2) for each in others)
        return next(filter(None, found), None)

    yield "seed", lambda: differs(Way(), "two runs on the same input and seed differ", 1e-6)
    yield "inputs", unchanged
    if subject.batched:
        yield "batch", alone
    if subject.learns:
        yield "storage", lambda: differs(Way(stored=True), "its result changes once it is saved and loaded", 1e-6)
    if subject.direction:
        yield "direction", subject.direction
    if subject.backends is not None:
        yield "backends", elsewhere


def _close(one: np.ndarray, other: np.ndarray, tolerance: float) -> bool:
    if one.shape != other.shape or one.dtype.kind not in "fc" or not one.size:
        return np.array_equal(one, other)
    scale = max(float(np.nan_to_num(np.abs(one)).astype(float).std()), 1e-3)
    return np.allclose(one, other, rtol=tolerance, atol=tolerance * scale, equal_nan=True)
