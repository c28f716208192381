"""The docs' examples work as they stand."""

import csv
import re
import runpy
import tomllib
from pathlib import Path

import numpy as np
import pytest

import jamscope

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def follow(page, run):
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [line.partition("#")[0].removeprefix("jamscope") for line in lines]
    results = [run(command) for command in commands]
    assert {result.status for result in results} == {0}, [result.err for result in results]
    return results


@pytest.mark.slow
def test_the_jamming_type_tutorial(run, write):
    write("beat.py", blocks("docs/tutorials/jamming-type.md", "python")[0])
    results = follow("docs/tutorials/jamming-type.md", run)
    assert Path("beat.png").read_bytes().startswith(b"\x89PNG")
    assert re.search(r"beat +(100|[89]0)\.0%", results[3].out)
    file_and_event = r"1 event in ([\d.]+) µs .*\n.*\n.*\n\S+ +([\d.]+) +beat "
    lengths = re.findall(file_and_event, results[-1].out)
    whole = [float(ms) == pytest.approx(float(us) / 1e3, abs=0.006) for us, ms in lengths]
    assert sum(whole) >= 9


@pytest.mark.slow
def test_the_decider_tutorial(run, write):
    write("margin.py", blocks("docs/tutorials/decider.md", "python")[0])
    assert re.search(r"margin +9\d\.\d", follow("docs/tutorials/decider.md", run)[-1].out)


def lines_of_code(text):
    return sum(bool(line.strip()) for line in text.splitlines())


@pytest.mark.slow
def test_the_network_tutorial(run, write):
    page = "docs/tutorials/network.md"
    [code] = blocks(page, "python")
    assert lines_of_code(code) <= 10
    write("small.py", code)
    assert re.search(r"small +\d+\.\d", follow(page, run)[-1].out)
    write("engine.toml", blocks(page, "ini")[0])
    assert jamscope.Config(plugins=["small.py"]).pipeline("gnss").backbone.epochs == 20


@pytest.mark.slow
def test_the_scikit_learn_example(run, write):
    code = blocks("docs/deciders.md", "python")[0]
    assert lines_of_code(code) <= 10
    write("forest.py", code)
    assert re.search(r"forest +\d+\.\d", follow("docs/deciders.md", run)[-1].out)


@pytest.mark.slow
def test_the_tracker_tutorial(run, write):
    page = "docs/tutorials/tracker.md"
    write("overload.py", blocks(page, "python")[0])
    write("engine.toml", blocks(page, "ini")[0])
    follow(page, run)
    with Path("events.csv").open(newline="") as file:
        events = list(csv.DictReader(file))
    loud = [row["file"] for row in events if row["label"] == "tone" and float(row["level_db"]) > 25]
    assert loud
    assert [row["file"] for row in events if row["label"] == "overload"] == loud


@pytest.mark.slow
def test_the_detector_tutorial(run, write):
    page = "docs/tutorials/detector.md"
    assert "peaks" in follow(page, run)[-1].out
    write("engine.toml", blocks(page, "ini")[0])
    config = jamscope.Config(plugins=["peaks/jamscope_peaks.py"])
    assert jamscope.load("gnss", config).pipeline.detector.margin_db == 8


@pytest.mark.slow
def test_the_bench_examples(run, write, capsys):
    [result] = follow("docs/bench.md", run)
    assert re.search(r"openmax +\d+\.\d% \(", result.out)
    assert Path("paper/deciders_curves.pdf").read_bytes().startswith(b"%PDF")
    runpy.run_path(str(write("example.py", blocks("docs/bench.md", "python")[0])))
    assert re.fullmatch(r"mahalanobis 0\.\d+\n", capsys.readouterr().out)
    assert "energy" in Path("paper/deciders_measures.tex").read_text()


def test_the_api_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "docs" / "write_api.py"))["page"]()
    assert written == (ROOT / "docs" / "api.md").read_text("utf-8"), "run `make api`"


@pytest.mark.slow
def test_the_array_tutorial(run, write):
    page = "docs/tutorials/array-file.md"
    runpy.run_path(str(write("save.py", blocks(page, "python")[0])))
    write("engine.toml", blocks(page, "ini")[0])
    recognised, *_, bench = follow(page, run)
    assert "300 examples" in recognised.out
    assert re.search(r"knn +\d+\.\d", bench.out)
    table = Path("paper/deciders_measures.tex").read_text()
    assert "mahalanobis" in table
    assert "--data set.mat" in table


def test_the_docs_show_every_name_that_jamscope_exports():
    text = "".join(page.read_text("utf-8") for page in PAGES if page.name != "api.md")
    hidden = [name for name in jamscope.__all__ if not re.search(rf"(`|jamscope\.){name}\b", text)]
    assert hidden == []


@pytest.mark.slow
def test_the_road_from_unknown_to_known(run):
    assert "2 groups" in follow("docs/new-types.md", run)[1].out
    assert Path("groups/groups.html").read_text("utf-8").count("<figure>") >= 12
    lines = Path("events.csv").read_text().splitlines()
    taught = [line.split("/")[1] for line in lines if ",intruder,intruder," in line]
    assert max(map(taught.count, taught)) >= max(18, 0.8 * len(taught))


def test_the_python_examples(write, capsys, noise):
    from_memory, from_file = blocks("docs/commands.md", "python")
    names = runpy.run_path(str(write("example.py", from_memory)))
    assert capsys.readouterr().out.count("tone") == 10
    (noise(8192) + 5 * np.exp(1j * np.arange(8192))).astype(np.complex64).tofile("capture.cf32")
    runpy.run_path(str(write("example.py", from_file)), names)
    assert "0 8192 tone" in capsys.readouterr().out


@pytest.mark.slow
def test_the_monitor_example(write, capsys, noise):
    (noise(40_960) + 5 * np.exp(1j * np.arange(40_960))).astype(np.complex64).tofile("capture.cf32")
    runpy.run_path(str(write("example.py", blocks("docs/monitor.md", "python")[0])))
    assert capsys.readouterr().out.endswith("tone\n[0.004096]\n")


CONFIGS = [text for page in PAGES for text in blocks(page, "toml") if "[pipelines" in text]


@pytest.mark.parametrize("text", CONFIGS)
def test_every_config_example_is_valid(write, text):
    config = jamscope.Config(write("engine.toml", text))
    assert all(config.pipeline(name).name == name for name in tomllib.loads(text)["pipelines"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.slow
def test_the_pulse_list_examples(run, write):
    small = 'scenario = { use = "emitters", support = 2000, copies = 2 }'
    write("engine.toml", f"[pipelines.pulses]\n{small}")
    assert "16 lists" in follow("docs/pulse-lists.md", run)[-1].out


@pytest.mark.slow
def test_the_arrays_example_prints_what_its_page_shows(write, capsys):
    runpy.run_path(str(write("example.py", blocks("docs/arrays.md", "python")[0])))
    assert capsys.readouterr().out == blocks("docs/arrays.md", "text")[0]
