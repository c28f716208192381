"""Files of named arrays: NumPy's, MATLAB's and HDF5. One holds a recording, or many examples."""
