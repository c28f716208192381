"""How a signal runs in time.

rhythm.py measures a whole event, with intervals.py and long_traces.py. The other files measure one
window: echoes.py and chirps.py for a radar's pulses, and the rest for the inspector `timing`.
"""
