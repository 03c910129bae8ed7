#!/usr/bin/env bash
# One fit whose events are shared by several nodes, with a rank on each and its threads on all the node's CPUs:
#   sbatch large_fit.slurm ./model_mpi fit --data data.npy --mc mc.npy --out fit.json
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=2:00:00
set -euo pipefail
exec mpirun --bind-to none "$@"
