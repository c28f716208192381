"""Base classes that make other libraries' networks and detectors into components."""
