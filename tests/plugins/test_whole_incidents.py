"""The shipped `gnss` model from samples to events. benchmarks/real_receivers counts many more."""

import pytest

import jamscope
from jamscope_plugins.scenarios.incidents import scenes

pytestmark = pytest.mark.slow

RATE, SECONDS = 2.4e6, 0.5
SCENES = [
    scenes.quiet,
    scenes.passing_car,
    scenes.parked_chirp,
    scenes.carrier_under_agc,
    scenes.spur_and_chirp,
    scenes.two_jammers,
    scenes.site_signal,
    scenes.raised_floor,
]


def events_of(incident, folder, config):
    recognizer = jamscope.Recognizer("gnss", config)
    if incident.baseline:
        recognizer = recognizer.with_baseline(incident.baseline.write(folder / "quiet"))
    return list(recognizer.open(incident.write(folder / "incident")).run().summary.events)


@pytest.mark.parametrize("scene", SCENES)
def test_an_incident_gives_exactly_its_true_events(scene, tmp_path, config):
    incident = scene(0, RATE, SECONDS)
    events = events_of(incident, tmp_path, config)
    assert [event.label for event in events] == [event.label for event in incident.events]
    for event, truth in zip(events, incident.events, strict=True):
        assert event.low_hz < truth.high_hz and truth.low_hz < event.high_hz
        assert event.start < truth.end and truth.start < event.end


@pytest.mark.parametrize("same", [True, False])
def test_two_chirps_have_their_periods_and_share_a_signature_if_those_agree(same, tmp_path, config):
    incident = scenes.two_chirps(0, RATE, 2 * SECONDS, same=same)
    first, second = events_of(incident, tmp_path, config)
    true_periods = [event.period_s for event in incident.events]
    assert [first.period_s, second.period_s] == pytest.approx(true_periods, rel=0.02)
    assert (first.same_as == second.same_as) == same
