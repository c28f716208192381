"""Readers of IQ recordings, and what they share."""
