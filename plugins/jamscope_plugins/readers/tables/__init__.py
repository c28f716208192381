"""Readers of pulse tables, and what they share."""
