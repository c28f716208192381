"""Which arrival times are the emitter's own, and where it sent pulses that were not heard.

Three models of an emitter each find their likeliest path through the times, by the Viterbi
algorithm: jitter, a PRI that changes gradually or seldom, and a repeating frame.
"""
