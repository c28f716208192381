"""engine.toml, and the pipelines that it defines."""
