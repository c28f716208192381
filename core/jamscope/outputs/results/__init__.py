"""What `evaluate` and `bench` found, as tables and plots: for a page, or for a paper."""
