"""The detector `footprint`: where a radar signal lies in frequency and in time.

survey.py finds the band from a spectrogram, with plateau.py and patches.py, once lines.py has taken
out steady lines. outline.py measures that band finely, and with bursts.py finds the pulses in it.
Frequencies are in cycles a sample, and lie on a circle.
"""
