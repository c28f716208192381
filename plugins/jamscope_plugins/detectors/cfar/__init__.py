"""The `cfar` detector. survey.py and separation.py have its steps in order, and each other file
has one of them.

Spectra have `BINS` bins from the lowest frequency up, and their mean is the window's power.
Frequency is a circle: the last bin lies beside the first.
"""
