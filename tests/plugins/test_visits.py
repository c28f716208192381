"""The tracker `visits`, on made-up verdicts. A window is 1 ms, and the band ±500 kHz."""

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jamscope import Signal, Timeline, Verdict
from jamscope.plugin import Background, Carrier, Timing
from jamscope_plugins.trackers import Visits

WINDOW = 1000
TIMELINE = Timeline(rate=1e6, band=(-5e5, 5e5))
FLAT = np.zeros(32)


def wide(label, low_khz=-200, high_khz=200, level_db=10, margin_db=10, nearest=None):
    return Signal(
        label=label,
        nearest=nearest or label,
        low_hz=1e3 * low_khz,
        high_hz=1e3 * high_khz,
        level_db=level_db,
        margin_db=margin_db,
    )


def tone(*khz, level_db=20):
    carriers = tuple(Carrier(1e3 * one, level_db) for one in khz)
    whole = wide("tone", min(khz) - 4, max(khz) + 4, level_db + 10 * np.log10(len(khz)))
    return attrs.evolve(whole, carriers=carriers, timing=Timing(trace_hz=np.full(16, 1e3 * khz[0])))


def window(*signals, spectrum_db=FLAT, offset=0j, normal_db=None):
    """A verdict's fields, but for its place."""
    floor_db = 10 * np.log10(np.mean(10 ** (spectrum_db / 10)))
    background = Background(spectrum_db=spectrum_db, offset=offset, normal_db=normal_db)
    fields = {"floor_db": floor_db, "background": background, "label": "clear"}
    if signals:
        names = ("label", "nearest", "low_hz", "high_hz", "level_db")
        fields |= {name: getattr(signals[0], name) for name in names} | {"found": signals}
    return fields


def verdicts(windows):
    return [Verdict(start=i * WINDOW, count=WINDOW, **fields) for i, fields in enumerate(windows)]


def track(windows, **settings):
    tracks = Visits(**settings).start(TIMELINE)
    events = [event for verdict in verdicts(windows) for event in tracks.update(verdict)]
    return sorted([*events, *tracks.finish()], key=lambda event: event.start)


def spans(windows, **settings):
    events = track(windows, **settings)
    return [(event.label, event.start // WINDOW, event.end // WINDOW) for event in events]


QUIET, SWEEP = window(), window(wide("sweep"))


@pytest.mark.parametrize(("hold_s", "gap"), [(0.2, 200), (0.05, 50)])
def test_an_event_ends_after_hold_s_without_its_signal(hold_s, gap):
    def visits(quiet_windows):
        return spans([SWEEP] * 5 + [QUIET] * quiet_windows + [SWEEP] * 5, hold_s=hold_s)

    assert visits(gap) == [("sweep", 0, gap + 10)]
    assert visits(gap + 1) == [("sweep", 0, 5), ("sweep", gap + 6, gap + 11)]


def test_it_takes_more_to_start_an_event_than_to_keep_one():
    now_and_then = ([window(wide("sweep", margin_db=0.5))] + [QUIET] * 99) * 30
    assert spans(now_and_then) == []
    assert spans([SWEEP, *now_and_then]) == [("sweep", 0, 2902)]


def test_windows_that_often_graze_the_threshold_start_no_event():
    assert spans(([window(wide("pulsed", margin_db=0.5))] + [QUIET] * 9) * 100) == []
    assert spans([window(wide("sweep", margin_db=0.5)), QUIET] * 50) == [("sweep", 0, 99)]


def test_one_strong_burst_is_an_event():
    assert spans([QUIET, window(wide("pulsed")), QUIET]) == [("pulsed", 1, 2)]


@given(st.integers(0, 2**32), st.floats(0, 0.3), st.floats(0, 0.5))
def test_wrong_labels_and_missed_windows_leave_one_event(seed, wrong, missed):
    rng = np.random.default_rng(seed)
    odd = [window(wide("unknown", nearest="sweep")), window(wide("hopper")), window(wide("pulsed"))]
    windows = [odd[rng.integers(3)] if rng.random() < wrong else SWEEP for _ in range(300)]
    windows = [QUIET if rng.random() < missed else fields for fields in windows]
    assert [event.label for event in track([SWEEP, *windows, SWEEP])] == ["sweep"]


def test_jammers_that_take_turns_in_one_band_are_an_event_each():
    windows = [SWEEP] * 40 + [window(wide("prn"))] * 40 + [window(wide("narrowband"))] * 40
    assert spans(windows) == [("sweep", 0, 40), ("prn", 40, 80), ("narrowband", 80, 120)]


def test_short_visits_with_pauses_between_are_an_event_each():
    labels = ["prn", "sweep", "narrowband", "hopper"]
    windows = [fields for label in labels for fields in [window(wide(label))] * 6 + [QUIET] * 4]
    windows[-8] = window(wide("prn"))  # which must not continue the first track
    assert [label for label, *_ in spans(windows)] == labels


def test_a_fading_signal_takes_any_label_and_starts_no_event():
    faint = [window(wide("narrowband", level_db=-3, margin_db=1)), QUIET, QUIET]
    assert spans([SWEEP] * 50 + [QUIET] * 6 + faint * 10) == [("sweep", 0, 84)]


def test_a_weaker_signal_of_mixed_labels_is_no_fragment_of_the_tone_within_it():
    labels = np.random.default_rng(0).choice(["sweep", "hopper", "pulsed"], 200, p=[0.5, 0.3, 0.2])
    windows = [window(tone(0, level_db=25), wide(label)) for label in labels]
    assert {label for label, *_ in spans(windows)} == {"tone", "sweep"}


def test_a_slow_hopper_whose_hops_show_two_signals_is_one_event():
    channels_khz = np.random.default_rng(0).permutation(np.tile([-300, -100, 100, 300], 15))
    hop = wide("hopper", -304, 304)
    windows = []
    for number, khz in enumerate(channels_khz):
        windows += [window(hop)] * 2 + [window(tone(khz), *[hop] * (number % 3 == 0))]
        windows += [window(tone(khz))]
    assert [label for label, *_ in spans(windows)] == ["hopper"]


def test_a_carrier_keeps_its_level_while_a_stronger_jammer_hides_it():
    steady = [window(tone(50, level_db=8))] * 50
    sweeps = [window(wide("sweep", level_db=18))] * 20 + [window(wide("hopper", level_db=18))]
    carrier, sweep = track(steady + sweeps * 4 + steady)
    assert (carrier.label, sweep.label) == ("tone", "sweep")
    assert (carrier.level_db, carrier.peak_db) == pytest.approx((8, 8))


@pytest.mark.parametrize("odd_windows", [1, 3])
def test_windows_with_another_label_do_not_raise_a_steady_carriers_level(odd_windows):
    steady = [window(tone(50, level_db=8))] * 15
    odd = [window(wide("unknown", 45, 55, level_db=8, nearest="tone"))] * odd_windows
    (event,) = track((steady + odd) * 2 + steady)
    assert (event.level_db, event.peak_db) == pytest.approx((8, 8))


def test_a_signal_that_reaches_the_receivers_roll_off_is_beyond_the_band():
    rolled_off = np.r_[[-15] * 4, FLAT[8:], [-15] * 4]  # it passes ±375 kHz
    for high_khz, is_beyond in ((380, True), (300, False)):
        sweep = window(wide("sweep", high_khz=high_khz), spectrum_db=rolled_off)
        (event,) = track([window(spectrum_db=rolled_off)] * 10 + [sweep] * 10)
        assert event.beyond_band is is_beyond


@pytest.mark.parametrize(("scatter", "label"), [(0.01, "sweep"), (1, "hopper")])
def test_a_weak_sweep_is_known_by_the_slope_that_a_few_windows_agree_on(scatter, label):
    windows = []
    for slope in 1e10 * np.exp(scatter * np.random.default_rng(0).standard_normal(20)):
        ramp = attrs.evolve(wide("sweep"), timing=Timing(period_s=4e-5, sweep_hz_per_s=slope))
        hops = attrs.evolve(wide("hopper"), timing=Timing(period_s=1e-5))
        windows += [window(hops)] * 4 + [window(ramp)]
    (event,) = track(windows)
    assert (event.label, event.period_s) == (label, pytest.approx(4e-5 if scatter < 1 else 1e-5))


def test_a_flickering_jammer_that_is_also_seen_alone_is_no_product_of_another():
    weak, strong = wide("narrowband", 100, 300), wide("narrowband", -300, -100, level_db=20)
    windows = [window(weak), QUIET] * 30 + [window(strong, weak), window(strong)] * 60
    assert spans(windows) == [("narrowband", 0, 179), ("narrowband", 60, 180)]


def test_events_overlap_and_keep_their_own_bands():
    low, high = wide("sweep", -400, -100), wide("sweep", 100, 300)
    events = track([window(low)] * 20 + [window(low, high)] * 20 + [window(high)] * 20)
    assert [(event.start, event.end) for event in events] == [(0, 40_000), (20_000, 60_000)]
    assert events[0].band() == pytest.approx((-4e5, -1e5), abs=1e3)
    assert events[1].band() == pytest.approx((1e5, 3e5), abs=1e3)


def test_carriers_that_come_and_go_together_are_one_tone_with_all_their_power():
    (event,) = track([QUIET] * 5 + [window(tone(-300, 0, 100, 250))] * 50)
    assert event.level_db == event.peak_db == pytest.approx(20 + 10 * np.log10(4))


@pytest.mark.parametrize("levels_db", [(20, 10), (10, 20)])
def test_each_carrier_of_a_tone_keeps_its_own_level(levels_db):
    carriers = tuple(map(Carrier, (-3e5, 1e5), levels_db))
    (event,) = track([window(attrs.evolve(tone(-300, 100), carriers=carriers))] * 50)
    assert sorted(event.carriers) == list(carriers)


def test_a_carrier_that_joins_another_is_an_event_of_its_own():
    windows = [window(tone(-300))] * 50 + [window(tone(-300, 100))] * 50 + [window(tone(-300))] * 50
    assert spans(windows) == [("tone", 0, 150), ("tone", 50, 100)]


def test_a_carrier_that_a_stronger_sweep_hides_is_still_one_event():
    both = [window(tone(50), wide("sweep"))] * 20
    hidden = [window(wide("sweep", level_db=30))] * 400
    windows = [window(tone(50))] * 50 + both + hidden + both + [window(tone(50))] * 50
    assert spans(windows) == [("tone", 0, 540), ("sweep", 50, 490)]


@pytest.mark.parametrize(("hz", "label"), [(0, "tone"), (100, "tone"), (400, "unknown")])
def test_a_carrier_that_flutters_faster_than_it_could_fade_is_no_tone(hz, label):
    levels_db = 20 + 2 * np.sin(2 * np.pi * hz * np.arange(100) * WINDOW / TIMELINE.rate)
    (event,) = track([window(tone(100, level_db=level_db)) for level_db in levels_db])
    assert (event.label, event.nearest) == (label, "tone")


@pytest.mark.parametrize("signal", [wide("narrowband"), wide("prn"), tone(100)])
@pytest.mark.parametrize(("one_in", "is_known"), [(20, True), (4, False)])
def test_a_signal_that_is_rejected_far_too_often_is_unknown(signal, one_in, is_known):
    windows = [window(signal)] * (one_in - 1) + [window(attrs.evolve(signal, label="unknown"))]
    (event,) = track(windows * 10)
    assert (event.label, event.nearest) == (signal.label if is_known else "unknown", signal.label)
    assert [event.label for event in track(windows * 10, most_rejected=0.3)] == [signal.label]


def test_the_rejected_windows_of_a_weak_approach_count_for_nothing():
    far = [window(wide("unknown", level_db=0, nearest="prn")), window(wide("prn", level_db=0))]
    assert spans(far * 40 + [window(wide("prn"))] * 20) == [("prn", 0, 100)]


@pytest.mark.parametrize(("spread", "label"), [(0, "hopper"), (8, "unknown")])
def test_a_carrier_that_jumps_at_random_times_is_no_hopper(spread, label):
    rng = np.random.default_rng(0)
    dwells = 12 + rng.integers(-spread, spread + 1, 400)  # in steps, of which a window has 100
    traces = np.repeat(rng.uniform(-2e5, 2e5, 400), dwells)[:3000].reshape(30, 100)
    signals = [attrs.evolve(wide("hopper"), timing=Timing(trace_hz=trace)) for trace in traces]
    (event,) = track(map(window, signals))
    assert (event.label, event.nearest) == (label, "hopper")


def test_a_window_that_holds_two_jammers_in_turn_does_not_join_them():
    lower, both, upper = (
        window(wide("sweep", *khz)) for khz in ((-300, -100), (-300, 300), (100, 300))
    )
    first, second = track([lower] * 50 + [both] + [upper] * 50)
    assert (first.high_hz, second.low_hz) == pytest.approx((-100e3, 100e3), abs=2e3)


@pytest.mark.parametrize(("second_s", "periods"), [(1e-5, [1e-5]), (1.1e-5, [1e-5, 1.1e-5])])
def test_a_sweep_that_comes_back_within_hold_s_is_another_if_its_period_is(second_s, periods):
    def visit(period_s):
        return [window(attrs.evolve(wide("sweep"), timing=Timing(period_s=period_s)))] * 30

    events = track(visit(1e-5) + [QUIET] * 20 + visit(second_s))
    assert [event.period_s for event in events] == pytest.approx(periods)


def test_a_slow_sweep_is_no_tone():
    period, step_khz = 40, 5
    steps = np.linspace(-0.5, 0.5, 16, endpoint=False)
    windows = []
    for index in range(4 * period):
        khz = step_khz * (index % period)
        timing = Timing(trace_hz=1e3 * (khz + step_khz * steps))
        windows.append(window(attrs.evolve(tone(khz), timing=timing)))
    (event,) = track(windows)
    assert event.label == "sweep"
    assert event.period_s == pytest.approx(period * 1e-3, rel=0.02)
    assert event.sweep_hz_per_s == pytest.approx(step_khz * 1e6, rel=0.1)


def test_a_slow_hopper_is_no_tone():
    channels_khz = np.random.default_rng(1).uniform(-400, 400, 30)
    (event,) = track([window(tone(khz)) for khz in channels_khz for _ in range(5)])
    assert event.label == "hopper"
    assert event.period_s == pytest.approx(5e-3, rel=0.02)


@pytest.mark.parametrize("still", [0, 10 + 5j])
def test_an_offset_that_turns_is_a_tone_on_the_centre(still):
    turning = still + 4 * np.exp(2j * np.pi * 50 * 1e-3 * np.arange(200))
    (event,) = track([window(offset=offset) for offset in turning])
    assert event.label == "tone"
    assert event.low_hz < 0 < event.high_hz
    assert event.peak_db == pytest.approx(20 * np.log10(4), abs=0.5)


def test_an_offset_that_follows_the_gain_or_steps_is_none():
    offsets = np.concatenate([np.linspace(1, 30, 50), np.full(50, 30), np.full(50, 5)]) * 1j**0.3
    assert track([window(offset=offset) for offset in offsets]) == []


def test_an_offset_that_a_signal_throws_about_is_none():
    offsets = 3 * np.exp(2j * np.pi * np.random.default_rng(0).random(500))
    assert track([window(offset=offset) for offset in offsets]) == []


def test_a_step_shows_in_a_floor_that_scatters():
    floors_db = np.tile([-0.6, 0.6], 200) + np.repeat([0, 10, 0, 0], 100)
    windows = [window(spectrum_db=FLAT + floor_db) for floor_db in floors_db]
    windows[100] = window(wide("unknown", -500, 500, nearest="pulsed"))  # it holds the step
    assert spans(windows) == [("noise_floor", 101, 200)]


def test_a_rise_of_the_floor_is_an_event_whether_it_is_seen_to_begin_or_only_to_end():
    raised = [window(spectrum_db=FLAT + 6)] * 30
    assert spans([QUIET] * 30 + raised + [QUIET] * 300) == [("noise_floor", 30, 60)]
    assert spans(raised + [QUIET] * 300) == spans(raised + [QUIET] * 9) == [("noise_floor", 0, 30)]
    assert track([QUIET] * 30 + raised)[0].level_db == pytest.approx(6)


def test_a_slow_drift_of_the_floor_is_none():
    assert track([window(spectrum_db=FLAT + db) for db in np.linspace(0, 8, 10_000)]) == []


@pytest.mark.parametrize("time_constant", [0.1, 1, 10])
@pytest.mark.parametrize("quiet_before", [0, 50])
@pytest.mark.parametrize("quiet_after", [20, 500])
def test_automatic_gain_makes_no_event_of_the_clean_time(time_constant, quiet_before, quiet_after):
    jammer = np.r_[np.zeros(quiet_before), np.full(300, 1000), np.zeros(quiet_after)]
    followed = 1 + jammer[0]
    windows = []
    for power in jammer:
        followed += (1 + power - followed) * (1 - np.exp(-1 / time_constant))
        signals = [tone(100, level_db=30)] if power else []
        windows.append(window(*signals, spectrum_db=FLAT - 10 * np.log10(followed)))
    (event,) = track(windows)
    assert (event.label, event.length) == ("tone", 300 * WINDOW)
    assert event.level_db == pytest.approx(30, abs=0.1)


@pytest.mark.parametrize("is_automatic", [False, True])
def test_noise_in_the_shape_of_a_passband_shows_where_it_begins(is_automatic):
    hump = np.where(abs(np.arange(32) - 15.5) < 4, 41.0, 1)  # 10 dB, in a quarter of the band
    jammed = window(spectrum_db=10 * np.log10(hump / hump.mean() if is_automatic else hump))
    (event,) = track([QUIET] * 30 + [jammed] * 30 + [QUIET] * 300)
    assert (event.label, event.band()) == ("narrowband", (-1.25e5, 1.25e5))
    assert event.level_db == pytest.approx(10)
    assert spans([jammed] * 30 + [QUIET] * 300) == [("narrowband", 0, 30)]


def test_against_a_baseline_a_raised_floor_shows_from_the_start():
    assert spans([window(spectrum_db=FLAT + 7, normal_db=FLAT)] * 30) == [("noise_floor", 0, 30)]


def test_a_level_is_taken_over_the_floor_from_before_where_the_signal_hides_it():
    saturated = window(wide("sweep", level_db=12), spectrum_db=FLAT + 28)
    (event,) = track([QUIET] * 10 + [saturated] * 10)
    all_power = 10**2.8 * (1 + 10**1.2)  # of which the noise's is 1
    assert event.level_db == pytest.approx(10 * np.log10(all_power - 1))


def test_the_peak_and_the_levels_follow_a_passing_car():
    levels_db = 30 - 10 * np.log10(1 + np.linspace(-30, 30, 2001) ** 2)
    (event,) = track([window(wide("sweep", level_db=level_db)) for level_db in levels_db])
    samples, series_db = np.array(event.levels).T
    assert (event.peak_db, event.peak // WINDOW) == (pytest.approx(30), 1000)
    assert event.level_db == pytest.approx(10 * np.log10(np.mean(10 ** (levels_db / 10))))
    assert len(samples) <= 256
    assert series_db == pytest.approx(levels_db[(samples // WINDOW).astype(int)], abs=0.3)


def test_a_signal_is_beyond_the_band_only_if_it_reaches_the_edge():
    assert not track([SWEEP] * 5)[0].beyond_band
    assert track([window(wide("sweep", -100, 495))] * 5)[0].beyond_band


def test_an_event_is_announced_once_however_its_label_flickers():
    tracks = Visits().start(TIMELINE)
    announced = set()
    for verdict in verdicts([SWEEP] * 5 + [SWEEP, window(wide("hopper"))] * 20 + [SWEEP] * 20):
        tracks.update(verdict)
        announced |= {(event.label, event.start) for event in tracks.ongoing()}
    assert announced == {("sweep", 0)}


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(-450, 450), st.integers(1, 40))))
def test_any_verdicts_give_events_within_the_recording(runs):
    labels = ["tone", "sweep", "pulsed", "unknown", "hopper"]
    windows = []
    for kind, khz, count in runs:
        signals = (
            [tone(khz), wide(labels[kind], khz - 50, khz + 50)][kind % 2 :] if kind < 5 else []
        )
        windows += [window(*signals, spectrum_db=FLAT + (kind == 6) * 10)] * count
    for event in track(windows, hold_s=0.02):
        assert 0 <= event.start <= event.example.start < event.end <= len(windows) * WINDOW
        assert -5e5 <= event.low_hz < event.high_hz <= 5e5
