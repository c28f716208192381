"""A trained model: how it recognises, what it says, and how it is stored."""
