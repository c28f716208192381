"""Watching a receiver for weeks. Start reading at monitor.py."""
