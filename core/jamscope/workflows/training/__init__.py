"""From a pipeline and examples to a model."""
