"""The command that a worker job runs: Dask's own worker, with our TLS sockets."""

from distributed.cli.dask_worker import main

from queens_jobs.clusters.tls import use_in_this_process

use_in_this_process()  # the processes that Dask's nanny starts import this module too

if __name__ == "__main__":
    main()
