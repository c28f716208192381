"""All that a plugin's author needs: the protocols, the data types, and ready-made parts.

The shipped plugins import nothing else from core.
"""

from jamscope.adapters.backbone import TorchBackbone
from jamscope.adapters.deciders import OODDecider, SklearnDecider
from jamscope.contracts.backend import Backend, Loss, Method, Optimiser
from jamscope.contracts.batch import Batch
from jamscope.contracts.data import Example, Piece, Reader, Recording, Segmenter, Writer
from jamscope.contracts.hookspecs import hookimpl
from jamscope.contracts.pipeline import Inspector, Pipeline, TrainedModel
from jamscope.contracts.settings import Range, setting
from jamscope.contracts.simulation import Generator, Modulation, Plan, Scenario, SignalType, Split
from jamscope.contracts.stages import (
    Backbone,
    Decider,
    Detector,
    Network,
    Tracker,
    Tracks,
    Transform,
)
from jamscope.io.faults import converter_step, dithered, is_mostly_equal, sorted_probe
from jamscope.io.frame_noise import in_frames, noise_in_spectrum
from jamscope.io.list_splitting import ListSplitting
from jamscope.io.progress import track
from jamscope.io.recording_windows import LONGEST_WINDOW, SHORTEST_WINDOW
from jamscope.io.stream import ENDLESS, IQStream, Pipe
from jamscope.io.windowing import Windowing
from jamscope.io.writers import PulseTableWriter, SigMFWriter
from jamscope.io.writing import creating, staging
from jamscope.model.calibration import Calibrated, require_examples
from jamscope.model.head import fit_head
from jamscope.model.whitening import whitener, within_class_spread
from jamscope.outputs.plots.examples import plot_example, plot_recording
from jamscope.testing.conformance import assert_conforms
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Array, Arrays, Weights, add_prefix, split_by_prefix, to_float32
from jamscope.types.baseline import Baseline
from jamscope.types.dataset import KIND, Dataset
from jamscope.types.errors import JamscopeError, NotARecording, Unfit, suggest
from jamscope.types.event import Event
from jamscope.types.example_array import ExampleArray
from jamscope.types.iq_recording import IQRecording
from jamscope.types.labels import CLEAR, ECHO, NOISE_FLOOR, UNKNOWN
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.pulse_list import COLUMNS, PulseList
from jamscope.types.pulse_table import PulseTable
from jamscope.types.read_options import HIGHEST_HZ, ReadOptions
from jamscope.types.scene import Radar, Scene, phasor
from jamscope.types.sigmf import (
    MAX_META_BYTES,
    SIGMF_DATA,
    SIGMF_META,
    SigMFSource,
    is_prediction,
)
from jamscope.types.signal import Background, Carrier, Detection, Signal
from jamscope.types.timeline import SHORTEST_PAUSE_S, Timeline
from jamscope.types.timing import Returns, Timing
from jamscope.types.utc import as_utc, parse_time, utc_text
from jamscope.types.verdict import Verdict
from jamscope.types.window import Window
from jamscope.workflows.simulate import draw
from jamscope.workflows.training.descent import Descent

__all__ = [
    "CLEAR",
    "COLUMNS",
    "ECHO",
    "ENDLESS",
    "HIGHEST_HZ",
    "KIND",
    "LONGEST_WINDOW",
    "MAX_META_BYTES",
    "NOISE_FLOOR",
    "SHORTEST_PAUSE_S",
    "SHORTEST_WINDOW",
    "SIGMF_DATA",
    "SIGMF_META",
    "UNKNOWN",
    "Activations",
    "Array",
    "Arrays",
    "Backbone",
    "Backend",
    "Background",
    "Baseline",
    "Batch",
    "Calibrated",
    "Carrier",
    "Dataset",
    "Decider",
    "Decision",
    "Descent",
    "Detection",
    "Detector",
    "Event",
    "Example",
    "ExampleArray",
    "Generator",
    "IQRecording",
    "IQStream",
    "Inspector",
    "JamscopeError",
    "ListSplitting",
    "Loss",
    "Method",
    "Modulation",
    "Network",
    "NotARecording",
    "Notice",
    "OODDecider",
    "Optimiser",
    "Piece",
    "Pipe",
    "Pipeline",
    "Place",
    "Plan",
    "PulseList",
    "PulseTable",
    "PulseTableWriter",
    "Radar",
    "Range",
    "ReadOptions",
    "Reader",
    "Recording",
    "Returns",
    "Scenario",
    "Scene",
    "Segmenter",
    "SigMFSource",
    "SigMFWriter",
    "Signal",
    "SignalType",
    "SklearnDecider",
    "Split",
    "Timeline",
    "Timing",
    "TorchBackbone",
    "Tracker",
    "Tracks",
    "TrainedModel",
    "Transform",
    "Unfit",
    "Verdict",
    "Weights",
    "Window",
    "Windowing",
    "Writer",
    "add_prefix",
    "as_utc",
    "assert_conforms",
    "converter_step",
    "creating",
    "dithered",
    "draw",
    "fit_head",
    "hookimpl",
    "in_frames",
    "is_mostly_equal",
    "is_prediction",
    "noise_in_spectrum",
    "parse_time",
    "phasor",
    "plot_example",
    "plot_recording",
    "require_examples",
    "setting",
    "sorted_probe",
    "split_by_prefix",
    "staging",
    "suggest",
    "to_float32",
    "track",
    "utc_text",
    "whitener",
    "within_class_spread",
]
