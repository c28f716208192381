"""Any number of workers gives one result. The cluster is a real one, on loopback."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from distributed import LocalCluster

import jamscope
from jamscope.parallel import pools
from jamscope_plugins.scenarios.receivers.front_end import IDEAL

PLUGIN = '''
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
    """The first process to find the file `fuse` removes it, and dies."""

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
'''


@pytest.fixture(scope="module")
def scheduler_address():
    any_free_port = "127.0.0.1:0"
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=any_free_port,
        scheduler_kwargs={"dashboard_address": any_free_port},
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["jobs", "cluster"])
def parallel_flags(request):
    """The flags that spread a command over two processes."""
    if request.param == "jobs":
        return "--jobs 2"
    return f"--scheduler {request.getfixturevalue('scheduler_address')}"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*.*")}


def pop_scores(rows):
    """Takes out each verdict's score, and each of its signals'."""
    return [holder.pop("score") for row in rows for holder in (row, *row["signals"])]


@pytest.mark.slow
def test_many_files_and_a_long_one_give_the_same_verdicts_though_a_worker_is_killed(
    parallel_flags, run, write, examples
):
    write("plugin.py", PLUGIN)
    fuse = Path("fuse").resolve()
    write("engine.toml", f'[pipelines.gnss]\ndecider = {{ use = "fatal", fuse = "{fuse}" }}')
    windows = examples("gnss", "tone clear sweep", 100, receiver=IDEAL)
    samples = np.concatenate([window.samples for window in windows])
    samples[500_000:600_000] = 0  # a gap, which costs 25 of the 300 windows
    samples.tofile("long.cf32")
    samples[:9000].tofile("short.cf32")

    files = "short.cf32 missing.cf32 long.cf32 short.cf32"
    command = f"recognize {files} --rate 1M --json --plugin plugin.py"
    serial = run(command)
    fuse.touch()
    parallel = run(f"{command} {parallel_flags}")
    assert not fuse.exists()
    assert parallel.status == 2
    assert len(parallel.rows) == 3 + 275 + 3
    assert parallel.err.count("gap of zeros from sample 500,000 to 600,000") == 1

    # Sums in float32 can round another way in another process.
    parallel_scores = pop_scores(parallel.rows)
    serial_scores = pop_scores(serial.rows)
    assert parallel.rows == serial.rows
    assert parallel_scores == pytest.approx(serial_scores, abs=1e-4)


@pytest.mark.slow
def test_simulate_writes_the_same_files(parallel_flags, run, write):
    write("plugin.py", PLUGIN)
    for what in ("gnss --types hum,sweep", "pulses"):
        command = f"simulate {what} --count 9 --plugin plugin.py"
        assert run(f"{command} --out serial").status == 0
        assert run(f"{command} --out parallel {parallel_flags}").status == 0
    assert len(contents("serial")) == 37  # 18 SigMF pairs, and one pulse table
    assert contents("parallel") == contents("serial")


@pytest.mark.slow
def test_bench_gives_the_same_rows(parallel_flags, run, tiny):
    command = f"bench deciders --model {tiny} --count 10 --json"
    serial = run(command)
    parallel = run(f"{command} {parallel_flags}")
    for key in ("name", "known_accuracy"):
        assert [row[key] for row in parallel.rows] == [row[key] for row in serial.rows]


@pytest.mark.slow
def test_a_task_that_kills_every_worker_is_an_error_and_no_hang():
    def die(_):
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(jamscope.JamscopeError, match="died 3 times"):
        list(jamscope.Workers(2).map(die, [1]))


def test_it_takes_only_a_few_items_ahead_and_none_when_told_to_wait():
    items = iter(range(1, 1000))
    assert next(jamscope.Workers().map(abs, items)) == 1
    assert next(items) < 20

    items = iter([1, None, 2])  # None says that the next item is not ready
    assert next(jamscope.Workers().map(abs, items)) == 1
    assert next(items) == 2


@pytest.fixture
def all_work_is_long(monkeypatch):
    monkeypatch.setattr(pools, "LONG_WORK_S", 0)
    monkeypatch.setattr(pools.loky, "cpu_count", lambda: 2)


def test_short_work_stays_in_this_process():
    assert set(jamscope.Workers(None).map(lambda _: os.getpid(), range(20))) == {os.getpid()}


@pytest.mark.slow
def test_long_work_moves_to_other_processes_and_keeps_its_order(all_work_is_long):
    def work(number):
        time.sleep(0.01)
        return number, os.getpid()

    numbers, processes = zip(*jamscope.Workers(None).map(work, range(20)), strict=True)
    assert numbers == tuple(range(20))
    assert processes[0] == os.getpid() != processes[-1]


def sleepy_pid(_):
    time.sleep(0.02)
    return os.getpid()


@pytest.mark.slow
@pytest.mark.parametrize(("use_s", "moves"), [(0.008, True), (0.2, False)])
def test_work_moves_if_one_thread_could_not_keep_up_with_the_use_of_its_results(
    use_s, moves, monkeypatch
):
    """Two threads give a result every 10 ms. With 8 ms to use each, little is spent in waiting."""
    monkeypatch.setattr(pools, "LONG_WORK_S", 0.3)
    monkeypatch.setattr(pools.loky, "cpu_count", lambda: 2)
    has_moved = False
    for process in jamscope.Workers(None).map(sleepy_pid, range(200 if moves else 20)):
        has_moved |= process != os.getpid()
        time.sleep(use_s)
    assert has_moved == moves


@pytest.mark.slow
def test_one_slow_task_is_no_long_work(monkeypatch):
    monkeypatch.setattr(pools, "LONG_WORK_S", 0.3)
    monkeypatch.setattr(pools.loky, "cpu_count", lambda: 2)

    def work(seconds):
        time.sleep(seconds)
        return os.getpid()

    assert set(jamscope.Workers(None).map(work, [0, None, 0.6, None, 0])) == {os.getpid()}


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "moves"), [("", True), ("--plugin plugin.py", False)])
def test_recognize_moves_unasked_only_if_no_plugin_could_notice(
    flags, moves, all_work_is_long, monkeypatch, run, write, examples
):
    started = []

    class Counted(pools.Processes):
        def __init__(self, *arguments):
            started.append(self)
            super().__init__(*arguments)

    monkeypatch.setattr(pools, "Processes", Counted)
    write("plugin.py", PLUGIN)
    files = []
    for number, window in enumerate(examples("gnss", "tone sweep", 6, receiver=IDEAL)):
        files.append(f"{number}.cf32")
        window.samples.tofile(files[-1])
    command = f"recognize {' '.join(files)} --rate 10M --json {flags}"
    expected = run(f"{command} --jobs 1").rows
    assert not started
    found = run(command).rows
    assert bool(started) == moves
    assert pop_scores(found) == pytest.approx(pop_scores(expected), abs=1e-4)
    assert found == expected


def test_a_worker_reads_the_shipped_models_itself_with_the_users_settings(write, caplog):
    write("engine.toml", '[pipelines.gnss]\ndecider = "knn"\nbackbone = "mlp"')
    sent = cloudpickle.dumps(jamscope.Recognizer().models)
    assert len(sent) < 100_000
    Path("engine.toml").unlink()
    caplog.clear()
    deciders = {model.name: model.pipeline.decider.name for model in cloudpickle.loads(sent)}
    assert deciders["gnss"] == "knn"
    assert not caplog.records


@pytest.mark.slow
@pytest.mark.parametrize("delay_s", [0, 0.01, 0.03, 0.1, 0.2])
def test_ctrl_c_while_workers_start_ends_all_of_them_quietly(delay_s):
    code = """
import signal, time, jamscope, jamscope.parallel.pools

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    print(flush=True)
    list(jamscope.Workers(2).map(time.sleep, [60] * 4))
except KeyboardInterrupt:
    print("interrupted")
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes)
    process.stdout.readline()
    time.sleep(delay_s)
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate(timeout=45)  # a worker that lived would hold the pipe open
    assert output == "interrupted\n"


@pytest.mark.slow
def test_a_program_that_ends_right_after_its_workers_is_not_warned_of_a_leak():
    """On a busy machine, loky's feeder thread is late, and is then the last to hold its locks."""
    code = """
import threading, time, jamscope
import loky.backend.queues as queues, loky.backend.synchronize as synchronize

def feed_late(*arguments, feed=queues.Queue._feed):
    feed(*arguments)
    time.sleep(0.05)

def unlink_slowly(name, unlink=synchronize.sem_unlink):
    unlink(name)
    time.sleep(0.05 * threading.current_thread().daemon)

queues.Queue._feed = staticmethod(feed_late)
synchronize.sem_unlink = unlink_slowly
list(jamscope.Workers(2).map(abs, range(4)))
time.sleep(0.07)
"""
    assert not subprocess.check_output([sys.executable, "-c", code], stderr=subprocess.STDOUT)
