"""What a monitor shows: its lines, its page and its metrics, and reports from its store."""
