"""The tracker `pull_off`: a return that rests on the target's echo, and then leaves it.

looks.py measures how far two returns lie apart, in delay and in Doppler, a few dozen pulses at a
time. departure.py follows each of those distances over seconds.
"""
