"""Any number of workers gives one result. The cluster is a real one, on loopback."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import jamscope

PLUGIN = """
import os
import signal

import attrs
import numpy as np

import jamscope


@attrs.frozen
class Hum:
    name = "hum"

    def generate(self, scene, rng):
        return np.exp(2j * np.pi * scene.carrier * scene.time)


@attrs.frozen
class Fatal(jamscope.Calibrated):
    name = "fatal"
    fuse: str = ""

    def score(self, state, activations):
        try:
            os.remove(self.fuse)
        except FileNotFoundError:
            return -activations.logits.max(axis=1)
        os.kill(os.getpid(), signal.SIGKILL)


@jamscope.hookimpl
def jamscope_generators():
    return [Hum]


@jamscope.hookimpl
def jamscope_deciders():
    return [Fatal]
"""


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, worker_dashboard_address="127.0.0.1:0", **local
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["jobs", "cluster"])
def spread(request):
    return "--jobs 2" if request.param == "jobs" else f"--scheduler {request.getfixturevalue('cluster')}"


def test_many_files_and_a_long_one_give_the_same_verdicts_though_a_worker_is_killed(spread, run, write, examples):
    write("plugin.py", PLUGIN)
    fuse = Path("fuse").resolve()
    write("engine.toml", f'[pipelines.gnss]\ndecider = {{ use = "fatal", fuse = "{fuse}" }}')
    samples = np.concatenate([each.samples for each in examples("gnss", "tone clear sweep", 100)])
    samples[500_000:600_000] = 0
    samples.tofile("long.cf32")
    samples[:9000].tofile("short.cf32")
    line = "recognize short.cf32 missing.cf32 long.cf32 short.cf32 --rate 1M --json --plugin plugin.py"
    alone = run(line)
    fuse.touch()
    together = run(f"{line} {spread}")
    assert not fuse.exists()
    assert (together.status, len(together.rows)) == (2, 3 + 275 + 3)
    scores = [[row.pop("score") for row in each.rows] for each in (together, alone)]
    assert together.rows == alone.rows
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)  # float32 sums can round another way in another process
    assert together.err.count("gap of zeros from sample 500,000 to 600,000") == 1


def test_simulate_writes_the_same_files(spread, run, write):
    write("plugin.py", PLUGIN)
    for pipeline, types in (("gnss", "--types hum,sweep"), ("pulses", "")):
        for out, flags in (("a", ""), ("b", spread)):
            assert run(f"simulate {pipeline} {types} --count 9 --plugin plugin.py --out {out} {flags}").status == 0
    one, other = ({each.name: each.read_bytes() for each in Path(out).rglob("*.*")} for out in "ab")
    assert len(one) == 37
    assert one == other


def test_bench_gives_the_same_rows(spread, run, tiny):
    one, other = (run(f"bench deciders --model {tiny} --count 10 --json {flags}").rows for flags in ("", spread))
    assert [(row["name"], row["known_accuracy"]) for row in one] == [
        (row["name"], row["known_accuracy"]) for row in other
    ]


def test_a_task_that_kills_every_worker_is_an_error_and_no_hang():
    with pytest.raises(jamscope.JamscopeError, match="died 3 times"):
        list(jamscope.Workers(2).map(lambda _: os.kill(os.getpid(), signal.SIGKILL), [1]))


def test_it_takes_only_a_few_items_ahead_and_none_when_told_to_wait():
    items = iter(range(1, 1000))
    assert next(jamscope.Workers().map(abs, items)) == 1
    assert next(items) < 20
    items = iter([1, None, 2])
    assert (next(jamscope.Workers().map(abs, items)), next(items)) == (1, 2)
