"""The detector `footprint`: where a radar signal lies in frequency and in time.

survey.py finds the band from a spectrogram, with lines.py, plateau.py and patches.py. bursts.py
finds the pulses in that band. Frequencies are in cycles a sample, and lie on a circle.
"""
