"""The clusters: where tasks run. See `interface.Cluster`."""

CLUSTERS = {  # by the `type` of a cluster file
    "local": "queens_jobs.clusters.local:Local",
    "scheduler": "queens_jobs.clusters.dask_scheduler:Scheduler",
    **dict.fromkeys(("slurm", "pbs", "sge", "lsf"), "queens_jobs.clusters.batch:Batch"),
}
