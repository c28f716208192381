"""One pass over a recording or a stream: verdicts, and then events."""
