"""The labels that mean the same for every model."""

CLEAR = "clear"  # noise alone
UNKNOWN = "unknown"  # something is there, but none of the known types
ECHO = "echo"  # a radar's own pulses: they are shown, but are no jamming
NOISE_FLOOR = "noise_floor"  # an event in which the noise rose; no single window shows it
