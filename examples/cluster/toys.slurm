#!/usr/bin/env bash
# One shard for each job of a Slurm array. Its arguments are any command that takes --shard:
#   array=$(sbatch --parsable toys.slurm ./model toys 6000 --from fit.json --data data.csv --mc mc.csv)
#   sbatch --dependency=afterok:"$array" --wrap './model merge shard_*.json --out toys.json --report toys.html'
#SBATCH --array=1-20
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
#SBATCH --requeue
set -euo pipefail
# To repeat only some jobs, name the whole array's size: SHARDS=20 sbatch --array=3,7 toys.slurm ...
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "shard_$SLURM_ARRAY_TASK_ID.json"
