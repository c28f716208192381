"""The races behind docs/speed.md."""
