"""IQ samples: scenes to simulate, recordings to read, and the windows cut from both."""
