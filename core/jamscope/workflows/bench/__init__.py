"""Every installed plugin of one kind, side by side on the same examples."""
