"""`bench`: its rows, its seeds and folds, and resuming."""

import csv
import importlib
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import jamscope
from jamscope.io.labelled import find_labelled
from jamscope.workflows.bench.halves import halves_of
from jamscope.workflows.bench.row import mean_result
from jamscope.workflows.bench.runs import Run, plan_runs
from jamscope.workflows.metrics import Result
from jamscope.workflows.source_code import code_checksum
from jamscope.workflows.training.sets import recorded_sets

# Three deciders, of which one spoils its input and fails and one scores nothing, and a backbone.
CANDIDATES = """
import attrs
import numpy as np

import jamscope
from jamscope.plugin import fit_head


@attrs.frozen
class Margin(jamscope.Calibrated):
    name = "=margin"  # a spreadsheet would take this for a formula

    def score(self, state, activations):
        return -np.ptp(activations.logits, axis=1)


@attrs.frozen
class Vandal:
    name = "vandal"

    def fit(self, fitting, calibration):
        fitting.embedding[:] = 0
        fitting.logits[:] = 0
        raise RuntimeError("sorry")


@attrs.frozen
class Blank(jamscope.Calibrated):
    name = "blank"

    def score(self, state, activations):
        return np.full(len(activations), np.nan)


@attrs.frozen
class Linear:
    name = "linear"
    backends = ()

    def fit(self, train, validation, backend, rng):
        return fit_head(self.pool(train.features), train.labels)

    def bind(self, weights, backend):
        def network(features):
            embedding = self.pool(backend.numpy(features))
            logits = embedding @ weights["kernel"] + weights["bias"]
            return jamscope.Activations(embedding, {"label": logits})

        return network

    def pool(self, pictures):
        spread_over_time = pictures[:, 0].astype(float).std(axis=2)
        return np.sort(spread_over_time)


@jamscope.hookimpl
def jamscope_deciders():
    return [Vandal, Blank, Margin]


@jamscope.hookimpl
def jamscope_backbones():
    return [Linear]
"""


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_every_decider_gets_a_row_on_the_same_terms_and_a_failure_says_so(run, write, tiny):
    write("candidates.py", CANDIDATES)
    command = f"bench deciders --model {tiny} --plugin candidates.py --count 30"
    rows = by_name(run(f"{command} --json --scores s.csv").rows)
    assert {name for name, row in rows.items() if row["error"]} == {"vandal", "blank"}
    assert rows["vandal"]["error"].startswith("RuntimeError: sorry, in the plugin vandal")
    assert rows["vandal"]["auroc"] is None
    for name in ("mahalanobis", "knn", "=margin"):
        assert rows[name]["false_reject"] == 0.05
    assert rows["=margin"]["known_accuracy"] > 0.8
    assert rows["closed"]["false_reject"] is None
    assert rows["closed"]["unknown_rejected"] == 0

    with Path("s.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    scored = [row for row in table if row["name"] == "knn" and row["score"]]
    is_unknown = [row["truth"] == "sweep" for row in scored]
    scores = [float(row["score"]) for row in scored]
    assert rows["knn"]["auroc"] == pytest.approx(roc_auc_score(is_unknown, scores))
    assert table[-1]["name"] == "'=margin"

    assert "RuntimeError: sorry" in run(command).out


def test_a_benchs_row_is_what_evaluate_gives_on_the_same_recordings(run, tiny, tiny_toml):
    run("simulate tiny --out d --types tone,pulsed,sweep,clear")
    (evaluation,) = run(f"evaluate --model {tiny} --data d --json").rows
    rows = run(f"bench deciders --model {tiny} --data d --json").rows
    (row,) = [row for row in rows if row["name"] == "mahalanobis"]
    for key in ("known_accuracy", "unknown_rejected", "auroc"):
        assert row[key] == pytest.approx(evaluation[key])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("backbones", ["resnet", "linear"]),
        ("transforms", ["stft", "zoom", "close_up"]),
        ("backends", ["numba", "torch", "jax"]),
    ],
)
@pytest.mark.parametrize("data", ["", "--data d"], ids=["simulated", "recorded"])
def test_the_other_kinds(run, write, tiny, tiny_toml, kind, names, data):
    write("candidates.py", CANDIDATES)
    if data:
        run("simulate tiny --out d --count 30")
    rows = run(f"bench {kind} --model {tiny} --plugin candidates.py --count 15 --json {data}").rows
    assert [row["name"] for row in rows] == names
    for row in rows:
        assert row["error"] is None
        assert row["known_accuracy"] > 0.5
        assert row["ms_per_example"] > 0


def test_a_generators_row_says_what_the_model_makes_of_it(run, tiny):
    rows = by_name(run(f"bench generators --model {tiny} --count 10 --json").rows)
    assert rows["tone"]["commonest_label"] == "tone"
    assert rows["narrowband"]["commonest_label"] == "narrowband"
    assert rows["sweep"]["counts"]["unknown_rejected"] == 10
    assert rows["tone"]["unknown_rejected"] is None
    assert rows["sweep"]["known_accuracy"] is None


def test_a_fault_in_the_request_is_an_error_and_not_a_row(refused, tiny, tiny_toml):
    refused("bench decider", "did you mean deciders?")
    refused("bench deciders --data nowhere", "nowhere")
    Path("d/tone").mkdir(parents=True)
    np.full(2048, np.nan, np.complex64).tofile("d/tone/x.cf32")
    refused(f"bench deciders --model {tiny} --data d --rate 1M", "nothing to evaluate", "gap")


# A decider that notes each time that it is fitted, and can stop the bench as Ctrl-C does.
WITNESS = """
from pathlib import Path

import attrs

import jamscope


@attrs.frozen
class Witness(jamscope.Calibrated):
    name = "witness"
    seed: int = 10

    def fit(self, fitting, calibration):
        if Path(f"stop_at_{self.seed}").exists():
            raise KeyboardInterrupt
        with Path("fits.txt").open("a") as file:
            print(self.seed, file=file)
        return super().fit(fitting, calibration)

    def score(self, state, activations):
        return -activations.logits.max(axis=1)


@jamscope.hookimpl
def jamscope_deciders():
    return [Witness]
"""
MEASURES = ("known_accuracy", "unknown_rejected", "auroc", "oscr", "fpr95", "aupr", "f_score")


def fits():
    return Path("fits.txt").read_text().split()


def test_a_mean_has_students_interval_over_the_seeds_and_not_over_their_folds():
    values = np.array([[0.2, 0.8], [0.3, 0.9], [0.1, 0.7], [0.25, 0.8]])  # (seeds, folds)
    results = {
        Run(seed, seed, fold): Result(value) for (seed, fold), value in np.ndenumerate(values)
    }
    mean = mean_result(results)
    assert mean.value == pytest.approx(values.mean())
    assert mean.interval == pytest.approx(
        stats.ttest_1samp(values.mean(1), 0).confidence_interval()
    )


def test_runs_that_agree_by_chance_do_not_make_a_share_certain():
    mean = mean_result({Run(seed, seed): Result(1.0, count=10) for seed in range(2)})
    assert mean.count == 20
    assert mean.interval == pytest.approx((20 / (20 + 1.96**2), 1), abs=1e-4)  # Wilson's
    of_folds = mean_result({Run(0, 0, fold): Result(1.0, count=10) for fold in range(2)}, repeats=2)
    assert of_folds.interval == pytest.approx((10 / (10 + 1.96**2), 1), abs=1e-4)


@pytest.mark.parametrize(("labels", "folds"), [(3, 3), (4, 2), (8, 3), (9, 9)])
def test_each_label_is_unknown_once_for_each_seed(labels, folds):
    names = [f"type{number}" for number in range(labels)]
    runs = plan_runs(5, 2, folds, names)
    for seed in (5, 6):
        held_out = [run.held_out for run in runs if run.seed == seed]
        assert sorted(name for fold in held_out for name in fold) == names
        assert np.ptp([len(fold) for fold in held_out]) <= 1


def test_each_seed_is_the_bench_of_that_seed_and_reseeds_a_plugin(run, write, tiny):
    write("witness.py", WITNESS)
    command = f"bench deciders witness --model {tiny} --plugin witness.py --count 10 --json"
    [mean] = run(f"{command} --seed 4 --seeds 2").rows
    assert fits() == ["10", "11"]
    singles = [run(f"{command} --seed {seed}").rows[0] for seed in (4, 5)]
    assert singles[0]["auroc"] != singles[1]["auroc"]
    for key in MEASURES:
        assert [own[key] for own in mean["runs"]] == [single[key] for single in singles]
        assert mean[key] == pytest.approx(np.mean([single[key] for single in singles]))
    assert mean["counts"]["known_accuracy"] == 60


@pytest.mark.slow
def test_a_stopped_bench_resumes_and_a_changed_one_does_not(run, write, tiny):
    write("witness.py", WITNESS)
    command = f"bench deciders knn witness --model {tiny} --plugin witness.py --seeds 2 --json"
    whole = run(f"{command} --count 5").rows
    Path("fits.txt").unlink()

    def resume(count=5):
        config = jamscope.Config(plugins=["witness.py"])
        bench = jamscope.Bench(jamscope.load(tiny, config), count=count, seeds=2, out="out")
        return list(bench.run("deciders", names=["knn", "witness"]))

    Path("stop_at_11").touch()
    with pytest.raises(KeyboardInterrupt):
        resume()
    Path("stop_at_11").unlink()
    resume()
    rows = resume()
    assert fits() == ["10", "11"]
    for row, wanted in zip(rows, whole, strict=True):
        assert {key: row.as_dict()[key] for key in MEASURES} == {
            key: wanted[key] for key in MEASURES
        }
        assert row.as_dict()["by"] == wanted["by"]
        assert all(evaluation.embeddings for evaluation in row.evaluations.values())

    resume(count=6)
    assert len(fits()) == 4
    write("witness.py", WITNESS.replace("-activations", "activations"))
    knn, witness = resume()
    assert witness.results["auroc"].value == run(f"{command} --count 5").rows[1]["auroc"]
    assert witness.results["auroc"].value != whole[1]["auroc"]
    assert knn.facts == rows[0].facts  # its very times

    for path in Path("out/runs").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert resume()[0].results == knn.results


def test_an_edit_to_a_module_that_a_plugin_imports_changes_its_checksum(write, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    write("witness.py", WITNESS + "\ndef later():\n    import helper_of_witness, torch\n")
    write("helper_of_witness.py", "from helper_of_helper import SIGN")
    components = jamscope.Config(plugins=["witness.py"]).registry.all("decider")[-1:]
    checksums = []
    for name, text in [("helper_of_helper", "1"), ("unused", "1"), ("helper_of_helper", "-1")]:
        write(f"{name}.py", f"SIGN = {text}")
        importlib.invalidate_caches()
        checksums.append(code_checksum(components))
    assert checksums[0] == checksums[1] != checksums[2]


def test_a_changed_recording_is_tested_again(run, tiny, tiny_toml):
    run("simulate tiny --out d --types tone,pulsed --count 4")

    def known_accuracy():
        bench = jamscope.Bench(jamscope.load(tiny), "d", out="out")
        [row] = bench.run("deciders", names=["closed"])
        return row.results["known_accuracy"].value

    assert known_accuracy() == 1
    tone, pulsed = (min(Path("d", name).glob("*.sigmf-data")) for name in ("tone", "pulsed"))
    tone.write_bytes(pulsed.read_bytes())
    assert known_accuracy() == 7 / 8


@pytest.mark.slow
@pytest.mark.parametrize("data", ["", "--data d"], ids=["simulated", "recorded"])
def test_a_fold_never_trains_on_the_labels_that_it_holds_out(run, tiny, tiny_toml, data):
    if data:
        run("simulate tiny --out d --count 24")
    command = f"bench deciders closed --model {tiny} --folds 3 --count 12 --out out --json {data}"
    [row] = run(f"{command} --scores s.csv").rows
    labels = jamscope.load(tiny).labels
    assert sorted(own["held_out"] for own in row["runs"]) == sorted([label] for label in labels)
    with Path("s.csv").open(newline="") as file:
        lines = list(csv.DictReader(file))
    for fold, own in enumerate(row["runs"]):
        [held_out] = own["held_out"]
        tested = [line for line in lines if line["fold"] == str(fold)]
        assert held_out not in {line["label"] for line in tested}
        assert [line["known"] for line in tested if line["truth"] == held_out] == ["0"] * 12
    assert row["known_accuracy"] > 0.8
    assert "training" not in run(command.replace("closed", "knn")).err  # the models are kept


@pytest.mark.slow
def test_pipelines_are_trained_as_train_does_and_tested_on_the_same_examples(run, tiny, tiny_toml):
    own = tiny_toml.read_text()
    other = own.replace("tiny", "other").replace("jnr_db = [10, 25]", "jnr_db = [20, 30]")
    tiny_toml.write_text(own + other + own.replace("tiny", "two").replace('"narrowband", ', ""))
    assert (
        "two was not taught narrowband" in run("bench pipelines tiny two --count 2 --train 25").err
    )
    result = run("bench pipelines tiny other --count 10 --json")
    first, second = result.rows
    assert "tested on that of tiny" in result.err
    [trained] = run(f"bench deciders mahalanobis --model {tiny} --count 10 --json").rows
    assert [first[key] for key in MEASURES] == pytest.approx([trained[key] for key in MEASURES])
    ranges = [
        [(group["low"], group["high"]) for group in row["by"]["jnr_db"]] for row in result.rows
    ]
    assert ranges[0] == ranges[1]
    assert first["auroc"] != second["auroc"]


@pytest.mark.slow
def test_a_shipped_model_stands_for_its_pipeline(run):
    result = run("bench pipelines gnss --count 2 --json")
    assert "using the shipped model" in result.err
    assert result.rows[0]["counts"]["known_accuracy"] == 12


def test_no_recording_is_both_trained_on_and_tested(run, config, tiny_toml):
    run("simulate tiny --out d --types tone,pulsed,sweep --count 9")
    segmenter = config.pipeline("tiny").segmenter
    spans = find_labelled("d", segmenter, jamscope.ReadOptions(), config.registry)
    draws = [halves_of(spans, segmenter, ["tone", "pulsed"], lambda _: 4, seed) for seed in (0, 1)]
    for training, test in draws:
        assert sorted(span.label for span in training) == ["pulsed"] * 4 + ["tone"] * 4
        assert len(test) == 27 - 8
        assert {span.recording for span in training}.isdisjoint(span.recording for span in test)
    assert draws[0].training != draws[1].training


@pytest.mark.parametrize("seed", range(3))
def test_recordings_of_several_labels_are_halved_too(config, examples, seed):
    pipeline = config.pipeline("tiny")
    Path("d").mkdir()
    for number in range(10):
        windows = examples("tiny", "tone narrowband pulsed", 1, seed=number)
        pipeline.scenario.writer.write(windows, Path(f"d/{number}.sigmf-meta"))
    spans = find_labelled("d", pipeline.segmenter, jamscope.ReadOptions(), config.registry)
    labels = ["tone", "narrowband", "pulsed"]
    halves = halves_of(spans, pipeline.segmenter, labels, lambda count: count // 2, seed)
    assert [len({span.recording for span in half}) for half in halves] == [5, 5]


@pytest.mark.slow
def test_simulated_support_has_nothing_of_a_label_that_is_held_out(run, write):
    write("engine.toml", '[pipelines.pulses]\nscenario = { use = "emitters", support = 100 }')
    run("simulate pulses --out d --count 8")
    config = jamscope.Config()
    pipeline = config.pipeline("pulses")
    spans = find_labelled("d", pipeline.segmenter, jamscope.ReadOptions(), config.registry)
    sets = recorded_sets(pipeline, spans, config.backend(pipeline), 0, held_out=["T1", "T5"])
    taught = {name for names in sets.vocabulary.values() for name in names}
    assert len(sets.train) > len(spans)
    assert taught.isdisjoint(["T1", "T5"])


def test_the_command_in_a_rows_provenance_repeats_it(run, write, tiny):
    write("my witness.py", WITNESS)
    model = jamscope.load(tiny, jamscope.Config(plugins=["my witness.py"]))
    bench = jamscope.Bench(model, count=4, seed=3, seeds=2, false_reject=0.2, by=["carrier_hz"])
    [row] = bench.run("deciders", names=["witness"])
    [again] = run([*shlex.split(row.provenance.command)[1:], "--json"]).rows
    assert again["by"] == row.as_dict()["by"]
    assert again["false_reject"] == 0.2
    assert row.provenance.seeds == [3, 4]
    assert row.provenance.versions["numpy"] == np.__version__
    assert row.provenance.settings["deciders"]["witness"]["seed"] == 10


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("deciders knm", "did you mean knn?"),
        ("pipelines", "name the pipelines"),
        ("pipelines tiny pulses", "different kinds"),
        ("pipelines tiny --model gnss", "leave out --model"),
        ("pipelines tiny --by jnr", "did you mean jnr_db?"),
        ("pipelines tiny --folds 4", "more than the 3 known labels"),
        ("pipelines tiny --folds 2", "fewer than 2"),
        ("pipelines pulses --folds 2", "--data"),
        ("deciders --model gnss --data d --seeds 2", "the same recordings"),
        ("pipelines tiny --data d --train 2", "nothing to test"),
        ("deciders --scores x --report x", "two files"),
    ],
)
def test_a_bench_that_cannot_work_is_refused_before_it_trains(
    run, refused, tiny_toml, arguments, phrase
):
    run("simulate tiny --out d --count 2")
    refused(f"bench {arguments}", phrase)


def test_a_bench_in_which_every_row_fails_is_an_error(refused, write, tiny):
    write("candidates.py", CANDIDATES)
    refused(f"bench deciders vandal --model {tiny} --plugin candidates.py --out out", "sorry")
    assert not Path("out").exists()
