#!/bin/bash
# The time-sync study: lag and elapsed time against max delay and assets, and its report.
# The first argument is a directory for the results, and the rest go to halolife-bench sweep:
#   sbatch sync.sbatch study --max-delay 10ms,50ms,200ms
#SBATCH --job-name=halolife-sync
#SBATCH --output=%x-%j.log
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=10
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=30

# Each task of a job array has a directory of its own.
out=${1:-study}${SLURM_ARRAY_TASK_ID:+/task-$SLURM_ARRAY_TASK_ID}

# Inside a job, the sweep starts each run with srun. The report also shows the points that failed.
halolife-bench sweep sync --out "$out" "${@:2}"
status=$?
((status != 2)) || exit 2 # a bad option: nothing has run
halolife-bench report "$out" && exit "$status"
