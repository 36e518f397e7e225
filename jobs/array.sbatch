#!/usr/bin/env bash
# Runs one shard of a job in each element of a Slurm array, with no scheduler between them.
# With the command `queens` on your path:
#
#   sbatch --array=1-100 array.sbatch 100 /shared/shards/21 enumerate 21
#   queens merge /shared/shards/21 --out /shared/runs/21
#
# The arguments are the number of shards, a folder for their folders, and the job. The number is not taken from the
# array, so that a few elements can be submitted again: with --array=7,42, those two resume.
#
# By default Slurm takes no element past 1000. A first argument --offset D makes element I run shard D + I:
#
#   sbatch --array=1-1000 array.sbatch --offset 1000 5000 /shared/shards/27 count 27    # shards 1001 to 2000
#
#SBATCH --job-name=queens-shard
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
#SBATCH --time=24:00:00
# Two minutes' notice lets the shard write its journal.
#SBATCH --signal=B:TERM@120

set -eu
usage="usage: sbatch --array=1-K array.sbatch [--offset D] K FOLDER COMMAND N [FLAGS]"
offset=0
if [[ ${1-} == --offset ]]; then
  [[ ${2-} =~ ^(0|[1-9][0-9]{0,6})$ ]] || { echo "--offset takes a whole number. $usage" >&2; exit 2; }
  offset=$2
  shift 2
fi
element=${SLURM_ARRAY_TASK_ID:?$usage} shards=${1:?$usage} folder=${2:?$usage}
number=$((offset + element))
shift 2
# The job's own flags come last, so that they win.
exec queens "${1:?$usage}" --shard "$number/$shards" --out "$folder/shard-$number" --workers "${SLURM_CPUS_PER_TASK:-1}" "${@:2}"
