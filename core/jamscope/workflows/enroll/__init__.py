"""One more type for a trained model: its examples, the teaching, and whether that worked."""
