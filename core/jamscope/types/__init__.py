"""The data that passes between stages. This layer imports no other."""
