"""The shipped components, a folder for each kind. They use the same hooks as anyone's."""
