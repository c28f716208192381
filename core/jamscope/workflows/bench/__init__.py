"""Plugins of one kind, or whole pipelines, side by side on the same examples."""
