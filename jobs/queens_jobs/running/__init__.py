"""Getting tasks done on Dask."""
