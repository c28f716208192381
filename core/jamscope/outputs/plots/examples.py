"""Drawing an example or a recording, by its class. A plugin with a new class can register too."""

from functools import singledispatch
from typing import Any

from jamscope.outputs.plots import iq, pulses
from jamscope.outputs.plots.figures import embed, figure
from jamscope.types.iq_recording import IQRecording
from jamscope.types.pulse_list import PulseList
from jamscope.types.window import Window


@singledispatch
def plot_example(example: Any, axes: Any) -> None:
    """Draws an example on Matplotlib axes."""
    axes.set_axis_off()


@singledispatch
def thumbnail(example: Any) -> str:
    """A small picture, as a data: URL."""
    with figure(3.6, 1.5) as canvas:
        plot_example(example, canvas.subplots())
        return embed(canvas, "jpeg")


@singledispatch
def plot_recording(recording: Any, axes: Any) -> None:
    """Draws a whole recording, on axes of seconds and megahertz, in bounded time and memory."""


plot_example.register(Window, iq.plot_window)
plot_example.register(PulseList, pulses.plot_list)
thumbnail.register(PulseList, pulses.list_thumbnail)
plot_recording.register(IQRecording, iq.plot_recording)
