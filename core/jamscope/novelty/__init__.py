"""From unknown to known: grouping what a model rejects, and teaching it one more type."""
