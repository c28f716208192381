"""A generator, as a picture."""

from pathlib import Path
from typing import Any

from jamscope.config.config import Config
from jamscope.config.pipeline import Pipeline
from jamscope.data.writing import check_output, replacing
from jamscope.kit.materials import Materials
from jamscope.pictures import figure

ROWS, COLUMNS = 2, 3


def preview(name: str, out: str | Path, pipeline: str | None = None, config: Config | None = None) -> str:
    """A PNG of six examples, as a pipeline simulates them: by default the first that suits. Returns which."""
    settings = config or Config()
    check_output(out, ".png")

    def simulate(chosen: Pipeline) -> tuple[str, list[Any]]:
        plan = chosen.scenario.plan("export", settings.types([name], chosen), settings.engine.seed, ROWS * COLUMNS)
        return chosen.name, [each for make in plan for each in make()]

    if pipeline:
        used, examples = simulate(settings.pipeline(pipeline, simulated=False))
    else:
        used, examples = Materials(settings).in_a_pipeline(name, simulate)
    with figure(12, 5) as canvas, replacing(Path(out)) as file:
        for axes, example in zip(canvas.subplots(ROWS, COLUMNS).flat, examples, strict=False):
            example.plot(axes)
        canvas.suptitle(f"{name}, as the {used} pipeline simulates it")
        canvas.savefig(file, format="png", dpi=110)
    return used
