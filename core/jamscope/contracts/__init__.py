"""What each kind of component must do, and how components are found. Start at hookspecs.py.

A component is a frozen attrs class with a `name`. Its fields are its settings. It need not inherit
from its protocol, and it may leave out any member for which the protocol has a default.
"""
