"""Where examples come from, and how they travel: files, labelled folders, simulation and batches."""
