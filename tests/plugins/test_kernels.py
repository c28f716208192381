"""The compiled loops, against SciPy, PyTorch and plain formulas."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import torch
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope_plugins.backends import Numba
from jamscope_plugins.kernels import fourier, vectors
from jamscope_plugins.kernels.compiled import compiled
from jamscope_plugins.kernels.vectors import LANES, MOST_LANES
from jamscope_plugins.spectra import decimation, mixing, order, scaling

# A float32 FFT's error is about 2⁻²⁴ √log₂ n of its RMS, and its largest a few times that.
FFT_ERROR = 3e-6


def complex_noise(*shape):
    rng = np.random.default_rng(0)
    return rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0]


def assert_close(found, expected, share):
    """To within this share of the RMS."""
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() <= share * np.sqrt(np.mean(np.abs(expected) ** 2))


@pytest.mark.parametrize("count", [1, 6, 17])
@pytest.mark.parametrize("size", [1, 7, 16, 17, 30, 77, 256, 500, 1021, 1024, 2310, 4096, 24_000])
@given(kept=st.floats(0.1, 1.2), norm=st.sampled_from(["backward", "forward"]))
def test_ffts_agree_with_scipy(count, size, kept, norm):
    series = complex_noise(count, max(round(kept * size), 1))
    for ours, theirs in [(fourier.fft, scipy.fft.fft), (fourier.ifft, scipy.fft.ifft)]:
        expected = theirs(series.astype(complex), size, norm=norm)
        assert_close(ours(series, size, norm), expected, FFT_ERROR)


@pytest.mark.parametrize("dtype", [np.int16, np.uint8, np.float32])
@given(length=st.integers(fourier.SHORTEST_FRAME, 100), frames=st.integers(1, 40))
def test_frames_lose_their_offset_and_are_tapered_and_padded(dtype, length, frames):
    rng = np.random.default_rng(frames)
    iq = rng.integers(0, 200, (300, 2)).astype(dtype)
    starts = np.append(rng.integers(0, 300 - length, frames - 1), 300 - length)
    taper = rng.random(length, np.float32)
    bins = fourier.next_fast_len(max(length + frames, fourier.FEWEST_BINS))
    samples = iq.astype(float) @ [1, 1j] - (100 + 90j)
    spectra = scipy.fft.fft(samples[starts[:, None] + np.arange(length)] * taper, bins)
    found = fourier.frame_powers(iq, starts, taper, bins, 100 + 90j)
    assert_close(np.sqrt(found), np.abs(spectra), FFT_ERROR)


@given(size=st.integers(1, 10**6))
def test_fast_lengths_are_scipys(size):
    assert fourier.next_fast_len(size) == scipy.fft.next_fast_len(size)
    assert fourier.prev_fast_len(size) == scipy.fft.prev_fast_len(size)


def every_operation(values, starts, out):
    z = vectors.split(vectors.load_complex(values, 1))
    i, q = vectors.real(z), vectors.imag(z)
    vectors.store(out, 0, vectors.interleaved(vectors.pair(i * q - 2, vectors.maximum(i, q) + i)))
    triples = vectors.load_triples(values, 3)
    vectors.store(out, 2 * LANES, vectors.is_over(triples, 0.5) * vectors.filled(3))
    out[3 * LANES] = vectors.summed(i)
    out[3 * LANES + 1] = vectors.largest(q)
    vectors.transpose(values, starts, 2, out, starts, 4 * LANES)


@pytest.mark.slow
def test_compiled_vectors_do_what_their_numpy_forms_say():
    values = np.random.default_rng(0).standard_normal(LANES * (LANES + 1), np.float32)
    starts = np.arange(LANES) * LANES
    found, expected = np.zeros((2, LANES * (LANES + 4)), np.float32)
    compiled(every_operation)(values, starts, found)
    every_operation(values, starts, expected)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@given(
    shape=st.tuples(st.integers(1, 3), st.integers(1, 20), st.integers(1, 9), st.integers(1, 9)),
    width=st.integers(1, 40),
    size=st.sampled_from([(1, 1), (2, 2), (3, 3), (1, 3), (4, 4), (7, 7)]),
    stride=st.integers(1, 2),
)
def test_a_networks_steps_agree_with_pytorch(shape, width, size, stride):
    rng = np.random.default_rng(0)
    pictures = rng.standard_normal(shape, np.float32)
    kernel = rng.standard_normal((width, shape[1], *size), np.float32)
    bias = rng.standard_normal(width, np.float32)
    tensors = map(torch.from_numpy, (pictures, kernel, bias))
    expected = torch.nn.functional.conv2d(*tensors, stride, padding=size[-1] // 2)
    backend = Numba()
    found = backend.conv(pictures, backend.kernel(kernel), bias, stride)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    pooled = torch.nn.functional.max_pool2d(expected, 3, stride=2, padding=1)
    np.testing.assert_allclose(backend.max_pool(found), pooled, atol=1e-4)
    np.testing.assert_allclose(backend.variances(found), found.var((2, 3)), rtol=1e-4, atol=1e-6)


@given(step=st.integers(2, 256), centre=st.floats(-0.5, 0.5), count=st.integers(2000, 9000))
def test_decimation_is_four_moving_means_around_the_centre(step, centre, count):
    samples = complex_noise(count)
    turn = np.exp(2j * np.pi * centre * np.arange(count))
    filtered = (samples - 0.5j) / 2 / turn
    for _ in range(4):
        filtered = scipy.signal.convolve(filtered, np.full(step, 1 / step))
    expected = (filtered[2 * (step - 1) :][:count] * turn)[::step]
    assert_close(decimation.decimated(samples, 0.5j, 2.0, centre, step), expected, 1e-4)


def test_the_droop_is_the_filters_gain():
    size, step, count = 4096, 8, 255
    _, mean = scipy.signal.freqz(np.full(step, 1 / step), worN=size, whole=True)
    bins = np.fft.fftfreq(count, 1 / count).round().astype(int)
    expected = np.abs(mean[bins]) ** 4
    np.testing.assert_allclose(decimation.droop(count, size, step), expected, rtol=1e-5)


@given(frequency=st.floats(-0.5, 0.5), step=st.integers(1, 300))
def test_tones_keep_their_phase_through_a_long_window(frequency, step):
    samples = complex_noise(50_001)
    tone = np.exp(2j * np.pi * frequency * np.arange(len(samples)))
    whole = len(samples) // step * step
    means = (samples / tone)[:whole].reshape(-1, step).mean(axis=1)
    assert_close(mixing.mixed_down(samples, frequency, step), means, 1e-5)
    with_tone = (samples + (3 - 1j) * tone).astype(np.complex64)
    mixing.subtract_tone(with_tone, frequency, 3 - 1j)
    assert_close(with_tone, samples, 1e-5)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_samples_in_any_units_get_a_power_of_one_and_no_mean(unit):
    windows = (complex_noise(3, 1000) + 2) * np.float32(unit)
    found, rms, offsets = scaling.standardised(windows, has_offset=True)
    np.testing.assert_allclose(rms, windows.astype(complex).std(axis=1), rtol=1e-6)
    assert_close(found * rms[:, None] + offsets[:, None], windows.astype(complex), 1e-6)
    np.testing.assert_allclose(found.mean(axis=1), 0, atol=1e-6)


@given(count=st.integers(1, 50), share=st.floats(0, 1))
def test_a_quantile_is_numpys(count, share):
    values = np.random.default_rng(count).random(count)
    assert order.quantile(values, share) == pytest.approx(np.quantile(values, share))


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


WITH_LANES = """
import json, numpy, jamscope
from jamscope_plugins.kernels import vectors

vectors.LANES = {lanes}
verdicts = jamscope.load("{name}").recognize(numpy.load("samples.npy"), {rate})
print(json.dumps([[verdict.label, verdict.score or 0] for verdict in verdicts]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gnss", "radar"])
def test_a_processor_with_the_other_vector_width_gives_the_same_verdicts(name, examples):
    model = jamscope.load(name)
    windows = examples("paper" if name == "radar" else name, " ".join(model.labels[:6]), 1)
    samples = np.concatenate([window.samples for window in windows])
    np.save("samples.npy", samples)
    lanes = MOST_LANES // 2 if LANES == MOST_LANES else MOST_LANES
    process = python(WITH_LANES.format(lanes=lanes, name=name, rate=windows[0].rate))
    assert process.returncode == 0, process.stderr
    labels, scores = zip(*json.loads(process.stdout), strict=True)
    expected = list(model.recognize(samples, windows[0].rate))
    assert list(labels) == [verdict.label for verdict in expected]
    assert len(set(labels)) > 3
    assert scores == pytest.approx([verdict.score or 0 for verdict in expected], abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "size"), [("nbi", 0), ("nbi", 100), ("nbc", 0), ("nbc", 100)])
def test_a_cache_file_that_was_cut_short_is_made_again(suffix, size):
    code = """
import logging, numpy
from jamscope_plugins.spectra.framing import power

logging.basicConfig(level=logging.INFO)
print(power(numpy.array([3 + 4j])))
"""
    python(code, NUMBA_CACHE_DIR="cache")
    [path] = Path("cache").rglob(f"*.{suffix}")
    os.truncate(path, size)
    mending, after = (python(code, NUMBA_CACHE_DIR="cache") for _ in range(2))
    assert mending.stdout == after.stdout == "[25.]\n"
    assert "compiling" in mending.stderr
    assert "compiling" not in after.stderr
