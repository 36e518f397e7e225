#!/usr/bin/env bash
# Runs one shard of a job in each element of a Slurm array, with no scheduler between them.
# From the checkout, with its virtual environment active:
#
#   sbatch --array=1-100 jobs/array.sbatch 100 /shared/shards/21 enumerate 21
#   queens merge /shared/shards/21/* --out /shared/runs/21
#
# The arguments are the number of shards, a folder for their folders, and the job. The number is not taken from the
# array, so that a few elements can be submitted again: with --array=7,42, those two resume.
#
#SBATCH --job-name=queens-shard
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
#SBATCH --time=24:00:00
# Two minutes' notice lets the shard write its journal.
#SBATCH --signal=B:TERM@120

set -eu
usage="usage: sbatch --array=1-K jobs/array.sbatch K FOLDER COMMAND N [FLAGS]"
number=${SLURM_ARRAY_TASK_ID:?$usage} shards=${1:?$usage} folder=${2:?$usage}
shift 2
exec queens "$@" --shard "$number/$shards" --out "$folder/shard-$number" --workers "${SLURM_CPUS_PER_TASK:-1}"
