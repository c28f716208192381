"""For authors of plugins: a package to start from, a preview, and the conformance checks."""
