"""Run tasks on Dask: the driver, the code that runs on workers, progress, `merge` and `status`."""
