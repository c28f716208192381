"""A stream as a monitor takes it: without ever making a radio wait, and with the time of day."""
