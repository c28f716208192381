"""Pulse lists: the examples, the tables that hold them, and what people are shown of them."""
