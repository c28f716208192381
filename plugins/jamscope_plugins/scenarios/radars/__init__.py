"""Any radar: single windows for a model to learn from, and long recordings of pull-offs."""
