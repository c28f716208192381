"""Measuring models, and comparing plugins."""
