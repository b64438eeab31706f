#!/bin/bash
# A likwid profile: time and counters for each region, and a roofline. Counters see the whole
# socket, so the job takes a node to itself. Some sites also want a --constraint for access to them.
# The first argument is a directory for the results, and the rest go to halolife-bench profile:
#   sbatch profile.sbatch study --kernel avx2
#   sbatch profile.sbatch energy --group ENERGY
#SBATCH --job-name=halolife-profile
#SBATCH --output=%x-%j.log
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=15

# Each task of a job array has a directory of its own.
out=${1:-study}${SLURM_ARRAY_TASK_ID:+/task-$SLURM_ARRAY_TASK_ID}

# No srun here: likwid pins the threads itself. The one task is this script, and --ranks may fill
# the node, with --cpus-per-task threads in each rank.
halolife-bench profile --out "$out" --threads "${SLURM_CPUS_PER_TASK:-1}" "${@:2}"
