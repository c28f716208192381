"""What a monitor keeps in its folder: the store of events, and their clips."""
