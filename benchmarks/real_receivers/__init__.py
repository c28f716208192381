"""`gnss` on the receivers and incidents of docs/signals.md."""
