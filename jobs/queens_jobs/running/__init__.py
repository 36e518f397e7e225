"""Run tasks on Dask: the driver, the code that runs on workers, progress, `merge` and `status`.

A *channel* is a random id under which one driver's tasks report their progress, or None for no reports. A *draft* is
the temporary file to which a part is written, and to *publish* it is to give the whole file its final name in the
store. To *seal* a run is to write its manifest. An `engine` argument names a backtracking engine, or is None for the
default.
"""
