#!/bin/bash
# Names the slow and the faulty cores of the job's nodes, and logs a list for --exclude.
# The first argument is a directory for the results, and the rest go to halolife-bench screen:
#   sbatch --nodes=16 --nodelist='node[01-16]' screen.sbatch nodes
#SBATCH --job-name=halolife-screen
#SBATCH --output=%x-%j.log
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=5

# Inside a job, the screen reaches each node with srun.
halolife-bench screen --out "${1:-nodes}" "${@:2}"
