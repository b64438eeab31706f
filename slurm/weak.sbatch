#!/bin/bash
# Weak scaling: a board that grows with its 1 to 24 cores, and its report.
# The first argument is a directory for the results, and the rest go to halolife-bench sweep:
#   sbatch weak.sbatch study --generations 10000
#   sbatch --nodes=8 --ntasks=8 weak.sbatch study --nodes 1,2,4,8
#SBATCH --job-name=halolife-weak
#SBATCH --output=%x-%j.log
#SBATCH --ntasks=24
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=30

# Each task of a job array has a directory of its own.
out=${1:-study}${SLURM_ARRAY_TASK_ID:+/task-$SLURM_ARRAY_TASK_ID}

# Inside a job, the sweep starts each run with srun. The report also shows the points that failed.
halolife-bench sweep weak --out "$out" "${@:2}"
status=$?
((status != 2)) || exit 2 # a bad option: nothing has run
halolife-bench report "$out" && exit "$status"
