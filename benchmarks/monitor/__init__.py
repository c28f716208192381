"""The figures of docs/monitor.md."""
