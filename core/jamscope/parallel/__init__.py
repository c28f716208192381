"""Spreading tasks over threads, local processes or a Dask cluster."""
