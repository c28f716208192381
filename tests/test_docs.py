"""The docs' examples work as they stand."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest

import jamscope

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def follow(page, run):
    lines = "".join(blocks(page, "sh")).splitlines()
    results = [run(line.partition("#")[0].removeprefix("jamscope")) for line in lines]
    assert {each.status for each in results} == {0}, [each.err for each in results]
    return results


def test_the_jamming_type_tutorial(run, write):
    write("beat.py", blocks("docs/tutorials/jamming-type.md", "python")[0])
    results = follow("docs/tutorials/jamming-type.md", run)
    assert Path("beat.png").read_bytes().startswith(b"\x89PNG")
    assert re.search(r"beat +(100|[89]0)\.0%", results[3].out)
    assert len(re.findall(r"0\.60 +beat ", results[-1].out)) >= 9


def test_the_decider_tutorial(run, write):
    write("margin.py", blocks("docs/tutorials/decider.md", "python")[0])
    assert re.search(r"margin +9\d\.\d", follow("docs/tutorials/decider.md", run)[-1].out)


def test_the_road_from_unknown_to_known(run):
    assert "2 groups" in follow("docs/new-types.md", run)[1].out
    assert Path("groups/groups.html").read_text("utf-8").count("<figure>") >= 12
    taught = [
        line.split("/")[1] for line in Path("events.csv").read_text().splitlines() if ",intruder,intruder," in line
    ]
    assert max(map(taught.count, taught)) >= max(18, 0.8 * len(taught))


def test_the_python_example(write, capsys):
    runpy.run_path(str(write("example.py", blocks("docs/commands.md", "python")[0])))
    assert capsys.readouterr().out.count("tone") == 10


@pytest.mark.parametrize("text", [each for page in PAGES for each in blocks(page, "toml") if "[pipelines" in each])
def test_every_config_example_is_valid(write, text):
    config = jamscope.Config(write("engine.toml", text))
    assert all(config.pipeline(name).name == name for name in tomllib.loads(text)["pipelines"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_pulse_list_examples(run, write):
    write("engine.toml", '[pipelines.pulses]\nscenario = { use = "emitters", support = 2000, copies = 2 }')
    assert "16 lists" in follow("docs/pulse-lists.md", run)[-1].out
