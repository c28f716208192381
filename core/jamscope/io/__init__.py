"""Files and streams: opening them, cutting them into examples, and writing without loss."""
