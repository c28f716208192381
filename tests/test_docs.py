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


def test_the_plugin_examples(run, write):
    for name, source in zip(("beat.py", "margin.py"), blocks("docs/plugins.md", "python"), strict=True):
        write(name, source)
    lines = "".join(blocks("docs/plugins.md", "sh")).splitlines()
    results = [run(line.partition("#")[0].removeprefix("jamscope")) for line in lines]
    assert [each.status for each in results] == [0, 0, 0]
    assert re.search(r"beat +100.0%", results[1].out)
    assert re.search(r"margin +9\d\.\d", results[2].out)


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
    lines = "".join(blocks("docs/pulse-lists.md", "sh")).splitlines()
    results = [run(line.partition("#")[0].removeprefix("jamscope")) for line in lines]
    assert {each.status for each in results} == {0}
    assert "16 lists" in results[-1].out
