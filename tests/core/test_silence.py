"""Valid signals are read whole. Zeros are a gap only where noise should have been."""

import numpy as np
import pytest
from benchmarks.valid_signals import outcome, received, stored, valid_signal, with_dropout

import jamscope

WINDOW = 4096
NUMBERS = np.arange(10 * WINDOW)


def labels(values, format, model="gnss", rate=10e6):
    values.tofile("x.bin")
    verdicts = jamscope.load(model).recognize("x.bin", rate, format=format)
    return [verdict.label for verdict in verdicts]


@pytest.mark.parametrize(
    ("format", "peak", "noise_level"),
    [("cf32", 1e-3, 0), ("ci16", 10_000, 0), ("ci8", 20, 0), ("ci8", 20, 0.2), ("cu8", 20, 0.3)],
)
def test_pulses_with_no_noise_between_them_are_pulsed_throughout(noise, format, peak, noise_level):
    pulses = np.exp(2j * np.pi * 0.123 * NUMBERS) * (NUMBERS % 3000 < 300)
    values = stored(peak * pulses + noise_level * noise(len(NUMBERS)), format)
    assert labels(values, format) == ["pulsed"] * 10


def test_whole_windows_of_zeros_are_clear_where_there_is_no_noise():
    is_on = (NUMBERS > 3 * WINDOW) & (NUMBERS <= 6 * WINDOW)
    values = stored(np.exp(2j * np.pi * 0.123 * NUMBERS) * is_on, "cf32")
    found = labels(values, "cf32")
    assert (found[:3], found[3:6], found[7:]) == (["clear"] * 3, ["tone"] * 3, ["clear"] * 3)


@pytest.mark.parametrize("peak", [64, 90, 100, 127])
def test_a_tone_that_repeats_exactly_is_a_tone(peak):
    values = stored(peak * np.exp(2j * np.pi * NUMBERS / 8), "ci8")
    assert labels(values, "ci8") == ["tone"] * 10


@pytest.mark.slow
def test_no_valid_signal_is_refused_or_has_a_gap(tmp_path):
    """Bursts of OFDM with nothing between them cannot be told from noise with dropouts."""
    rng = np.random.default_rng(0)
    signals = [valid_signal(rng) for _ in range(300)]
    for signal in signals:
        allowed = ("read", "gap") if signal.kind == "ofdm" else ("read",)
        assert outcome(signal.values, signal.format, tmp_path) in allowed, signal


@pytest.mark.parametrize("format", ["cf32", "ci16", "ci8", "cu8", "ri8"])
def test_a_dropout_in_noise_is_a_gap_under_any_signal(tmp_path, format):
    rng = np.random.default_rng(0)
    for _ in range(10):
        assert outcome(with_dropout(received(rng, format), rng), format, tmp_path) == "gap"


@pytest.mark.parametrize("start", [WINDOW + 20, 2 * WINDOW - 20])
def test_a_dropout_in_one_bit_samples_is_a_gap_even_at_a_windows_edge(noise, start):
    values = np.sign(stored(noise(len(NUMBERS)), "cf32")).astype("i1")
    values[start : start + 2 * WINDOW] = 0
    assert set(labels(values, "ci8")) == {"clear"}
    assert len(labels(values, "ci8")) < 9


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_values_that_wrap_round_get_a_note_and_clipped_ones_do_not(run, noise, is_wrapped):
    samples = 126 * np.exp(2j * np.pi * 0.1 * NUMBERS) + noise(len(NUMBERS))
    values = np.clip(np.rint(samples.view(float)), -128, 128 if is_wrapped else 127)
    values.astype(int).astype("i1").tofile("x.cs8")
    assert ("wrapped round" in run("recognize x.cs8 --rate 2M").err) == is_wrapped


@pytest.mark.parametrize("count", [1024, 2000, 4095])
def test_a_short_snapshot_gets_one_verdict(noise, count):
    samples = noise(count) + 4 * np.exp(2j * np.pi * 0.2 * np.arange(count))
    assert labels(stored(samples, "cf32"), "cf32") == ["tone"]
    assert labels(stored(noise(count), "cf32"), "cf32") == ["clear"]


DROPOUTS = {
    "beside short ones": [(5000, 700), (20_000, 3000), (30_000, 16), (36_000, 16)],
    "a packet in five": [(start, 364) for start in range(1000, 20_000, 1820)],
    "a third of the time": [(2000, 5000), (12_000, 5000), (27_000, 5000)],
    "all but the start": [(200, 10**6)],
}


@pytest.mark.parametrize("jnr_db", [-100, 17])
@pytest.mark.parametrize("pattern", DROPOUTS)
def test_no_pattern_of_dropouts_passes_for_pulses_where_noise_shows(
    noise, tmp_path, pattern, jnr_db
):
    tone = 10 ** (jnr_db / 20) * np.exp(2j * np.pi * 0.123 * NUMBERS)
    values = stored(30 * (noise(len(NUMBERS)) + tone), "ci16")
    for start, length in DROPOUTS[pattern]:
        values[start : start + length] = 0
    assert outcome(values, "ci16", tmp_path) == "gap"


def test_the_zeros_that_pad_a_snapshot_are_left_out(noise):
    samples = noise(2000) + 4 * np.exp(2j * np.pi * 0.2 * NUMBERS[:2000])
    assert labels(stored(np.pad(samples, (100, 900)), "cf32"), "cf32") == ["tone"]
