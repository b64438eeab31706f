#!/bin/bash
# One run on MPI ranks and OpenMP threads. The arguments go to halolife run:
#   sbatch hybrid.sbatch --input pattern.rle --generations 1000 --output out.rle
#SBATCH --job-name=halolife-hybrid
#SBATCH --output=%x-%j.log
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=6
#SBATCH --threads-per-core=1
#SBATCH --time=10

(($#)) || set -- 12800 12800 100
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PLACES=cores OMP_PROC_BIND=close

# Some versions of srun don't take --cpus-per-task over from sbatch.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$OMP_NUM_THREADS" halolife run "$@"
