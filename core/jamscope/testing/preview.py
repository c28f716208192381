"""A generator, as a picture."""

from pathlib import Path

from jamscope.config.config import Config
from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Pipeline
from jamscope.io.writing import FileKind, check_output, writing
from jamscope.outputs.plots.examples import plot_example
from jamscope.outputs.plots.figures import figure
from jamscope.testing.materials import Materials
from jamscope.workflows.simulate import run_plan

ROWS, COLUMNS = 2, 3
PREVIEW = FileKind("preview", (".png",), b"tEXtSoftware\0jamscope")


def preview(
    name: str, out: str | Path, pipeline: str | None = None, config: Config | None = None
) -> str:
    """Draws six examples of a generator in a PNG file, as a pipeline simulates them.

    By default that is the first pipeline that suits. Returns its name.
    """
    config = config or Config()
    check_output(Path(out), PREVIEW)

    def simulate(chosen: Pipeline) -> tuple[str, list[Example]]:
        types = config.types([name], chosen)
        plan = chosen.scenario.plan("export", types, config.engine.seed, ROWS * COLUMNS)
        return chosen.name, run_plan(plan)

    if pipeline:
        used, examples = simulate(config.pipeline(pipeline, simulated=False))
    else:
        used, examples = Materials(config).first_that_fits("generator", name, simulate)
    with figure(12, 5) as canvas, writing(Path(out), PREVIEW) as file:
        for axes, example in zip(canvas.subplots(ROWS, COLUMNS).flat, examples, strict=False):
            plot_example(example, axes)
        canvas.suptitle(f"{name}, as the {used} pipeline simulates it")
        canvas.savefig(file, format="png", dpi=110, metadata={"Software": "jamscope"})
    return used
