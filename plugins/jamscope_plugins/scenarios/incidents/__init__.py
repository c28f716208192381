"""Recordings, seconds long, with their true events. scenes.py has a function for each."""
