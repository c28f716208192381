"""An AM carrier with speech-like modulation: (1 + depth × s(t)) exp(2πj f t), with |s| ≤ 1.

The speech is the source-filter model's: pulses at the voice's pitch, through three resonances.
"""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import random_phasor

AUDIO_RATE = 48e3
VOICE_BAND = (300.0, 3400.0)  # a radio telephone's
FORMANTS = ((300.0, 800.0), (900.0, 2200.0), (2300.0, 3000.0))  # where vowels have them
FORMANT_Q = 6.0
SYLLABLES_A_SECOND = (3.0, 6.0)
INTONATION = 0.1  # the most that the pitch departs from its mean, as a share of it
QUIETEST = 0.3  # of the amplitude is left between syllables
LEAD_IN_S = 0.3  # about a syllable, so that even a short scene is scaled by the speech's peak


@attrs.frozen
class AMVoice:
    """A carrier whose amplitude follows a voice with a `pitch` in hertz. For evaluation only."""

    name = "am_voice"
    depth: Range = setting((0.5, 1.0), above=0, at_most=1)
    pitch: Range = setting((90.0, 250.0), at_least=20, at_most=1000)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        audio_time = np.arange(-LEAD_IN_S, scene.time[-1] + 1 / AUDIO_RATE, 1 / AUDIO_RATE)
        speech = _speech(audio_time, rng.uniform(*self.pitch), rng)
        envelope = 1 + rng.uniform(*self.depth) * np.interp(scene.time, audio_time, speech)
        return scene.on_carrier(envelope.astype(np.float32) * random_phasor(rng))


def _speech(time: np.ndarray, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """Audio at `AUDIO_RATE`, with a peak of 1."""
    import scipy.signal

    syllables = rng.uniform(*SYLLABLES_A_SECOND) * time + rng.random()
    frequency = pitch * (1 + INTONATION * np.sin(np.pi * syllables))
    periods = np.cumsum(frequency) / AUDIO_RATE + rng.random()
    pulses = np.diff(np.floor(periods), prepend=0)

    vowel = np.zeros(len(time))
    for formant in FORMANTS:
        resonance = scipy.signal.iirpeak(rng.uniform(*formant), FORMANT_Q, fs=AUDIO_RATE)
        vowel += scipy.signal.lfilter(*resonance, pulses)
    loudness = QUIETEST + (1 - QUIETEST) * np.sin(np.pi * syllables) ** 2
    band_pass = scipy.signal.butter(4, VOICE_BAND, "bandpass", fs=AUDIO_RATE, output="sos")
    speech = scipy.signal.sosfilt(band_pass, loudness * vowel)
    return np.asarray(speech / np.abs(speech).max())
