"""The kinds of cluster on which tasks can run. Each kind implements `interface.Cluster`."""

CLUSTERS = {  # maps the `type` key of a cluster file to "module:class"
    "local": "queens_jobs.clusters.local:Local",
    "scheduler": "queens_jobs.clusters.dask_scheduler:Scheduler",
    **dict.fromkeys(("slurm", "pbs", "sge", "lsf"), "queens_jobs.clusters.batch:BatchCluster"),
}
