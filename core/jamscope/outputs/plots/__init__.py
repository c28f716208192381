"""Pictures for reports. Matplotlib is slow to import, so that waits until one is drawn."""
