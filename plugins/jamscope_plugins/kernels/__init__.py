"""Machine code for the CPU, made by Numba: loops, vectors, FFTs and convolutions."""
