#!/usr/bin/env bash
# Runs the driver itself as a Slurm job. With the command `queens` on your path:
#
#   sbatch driver.sbatch enumerate 21 --out /shared/runs/21 --cluster slurm.toml
#
# If it ends before the run does, submit the same line again: it resumes.
#
#SBATCH --job-name=queens-driver
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
#SBATCH --time=24:00:00
# Two minutes' notice lets the driver write its journal and cancel its worker jobs.
#SBATCH --signal=B:TERM@120

# The worker jobs must not inherit this job's memory or CPU request.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_CPUS_PER_TASK
exec queens "$@"
