#!/bin/bash
# A likwid profile: time and counters for each region, and a roofline. Counters see the whole
# socket, so the job takes a node to itself. Some sites also want a --constraint for access to them.
# The first argument is a directory for the results, and the rest go to halolife-bench profile:
#   sbatch profile.sbatch study --kernel avx2
#SBATCH --job-name=halolife-profile
#SBATCH --output=%x-%j.log
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=15

# No srun here: likwid pins the threads itself.
halolife-bench profile --out "${1:-study}" --threads "${SLURM_CPUS_PER_TASK:-1}" "${@:2}"
