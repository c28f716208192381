"""How a signal runs in time.

rhythm.py measures a whole event, with intervals.py and long_traces.py. The other files measure one
window: chirps.py for the inspector `compression`, and the rest for `timing`.
"""
