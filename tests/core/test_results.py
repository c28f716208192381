"""Results for a paper: CSV, LaTeX and PDF."""

import csv
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import attrs
import numpy as np
import pytest

import jamscope
from jamscope.workflows import evaluate
from jamscope.workflows.metrics import Evaluation

AWKWARD = ["=1+1", r"\input{secret}", "[a]_b & 50% #$^~<|>", "*", "../up"]


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def evaluation_of(labels):
    truth = np.array(labels)
    return Evaluation("model", "decider", labels[:-1], truth, truth, np.arange(len(truth)), truth)


@pytest.mark.slow
def test_every_file_has_the_figures_and_what_repeats_them(run, tiny):
    [row] = run(f"evaluate --model {tiny} --count 8 --seed 5 --json --out out --report r.html").rows
    table = read_csv("out/evaluation_measures.csv")
    figures = {line["measure"]: line for line in table}
    known = figures["known types accepted and right"]
    assert float(known["result"]) == row["known_accuracy"]
    assert float(known["result low"]) < row["known_accuracy"] <= float(known["result high"])
    assert float(figures["AUPR, for unknown"]["result"]) == row["aupr"]
    latex = Path("out/evaluation_measures.tex").read_text()
    assert f"accepted and right & {100 * row['known_accuracy']:.1f}\\%" in latex

    command = json.loads(table[0]["provenance"])["command"]
    assert run([*shlex.split(command)[1:], "--json"]).rows == [row]
    files = list(Path("out").glob("evaluation_*"))
    plots = {path.stem.removeprefix("evaluation_") for path in files if path.suffix == ".pdf"}
    assert plots == {"confusion", "scores", "curves", "embedding", "by_jnr_db"}
    for path in [*files, Path("r.html")]:
        content = path.read_bytes().replace(b"\\\n", b"")
        assert command.encode() in content, path
        assert np.__version__.encode() in content, path


@pytest.mark.slow
def test_a_benchs_page_and_folder_compare_its_rows(run, tiny):
    command = f"bench deciders knn energy --model {tiny} --count 6 --seeds 2 --json"
    rows = run(f"{command} --out out --report r.html").rows
    for line, row in zip(read_csv("out/deciders_measures.csv"), rows, strict=True):
        assert (line["name"], float(line["OSCR"])) == (row["name"], row["oscr"])
        assert [float(line["OSCR low"]), float(line["OSCR high"])] == row["intervals"]["oscr"]
    assert [line["seed"] for line in read_csv("out/deciders_runs.csv")] == ["0", "1", "0", "1"]
    assert re.findall(
        r'<img src="data:[^"]+" alt="([^"]+)"', Path("r.html").read_text("utf-8")
    ) == [
        "ROC and OSCR curves",
        "Accuracy against jnr_db",
        "Confusion of knn",
        "Confusion of energy",
        "Embedding",
    ]


def test_labels_stay_text_in_a_spreadsheet_and_in_file_names():
    evaluation = attrs.evolve(evaluation_of(AWKWARD), values={"../up": AWKWARD})
    files = jamscope.write_results(evaluation, "out")
    assert {path.resolve().parent for path in files} == {Path("out").resolve()}
    confusion = read_csv("out/evaluation_confusion.csv")
    assert [line["true type"] for line in confusion] == ["'=1+1", *AWKWARD[1:]]
    assert confusion[0]["'=1+1"] == "1"
    assert r"\input" not in Path("out/evaluation_types.tex").read_text()


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no LaTeX")
def test_latex_takes_no_label_for_a_command(write):
    jamscope.write_results(evaluation_of(AWKWARD), "out")
    preamble = r"\documentclass{article}\usepackage{booktabs}"
    write("paper.tex", preamble + r"\begin{document}\input{out/evaluation_types}\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
    printed = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], text=True)
    for text in ["=1+1", r"\input{secret}", "[a]", "b & 50% #$", "<|>", "*"]:
        assert text in printed


@pytest.mark.slow
def test_results_replace_their_own_files_but_none_that_was_edited(caplog):
    first = attrs.evolve(evaluation_of(["a", "b", "c"]), values={"site": ["x", "y", "y"]})
    jamscope.write_results(first, "out")
    edited = [Path("out/evaluation_types.tex"), Path("out/evaluation_by_site.tex")]
    for path in [*edited, Path("out/evaluation_notes.tex")]:
        path.write_text("mine")
    jamscope.write_results(evaluation_of(["x", "y", "z"]), "out")
    assert read_csv("out/evaluation_types.csv")[0]["type"] == "x"
    assert not Path("out/evaluation_by_site.csv").exists()
    assert {path.read_text() for path in [*edited, Path("out/evaluation_notes.tex")]} == {"mine"}
    assert all(f"{path} is not as jamscope wrote it" in caplog.text for path in edited)


def test_the_embeddings_are_those_of_a_sample_from_all_over(tiny, examples, monkeypatch):
    monkeypatch.setattr(evaluate, "MOST_EMBEDDED", 20)
    windows = examples("tiny", "clear tone pulsed", 30)
    model = jamscope.load(tiny)
    evaluation = jamscope.evaluate_on(model, windows)
    rows, vectors = evaluation.embeddings
    assert len(set(rows)) == 20
    assert set(evaluation.truth[rows]) == {"tone", "pulsed"}
    wanted = model.activations([windows[row] for row in rows]).embedding
    assert vectors == pytest.approx(wanted, abs=1e-4)
