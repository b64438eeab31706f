#!/bin/bash
# One run on MPI ranks and OpenMP threads. The arguments go to halolife run:
#   sbatch hybrid.sbatch --input pattern.rle --generations 1000 --output out.rle
# In a job array, %a in an argument stands for the task's number.
#SBATCH --job-name=halolife-hybrid
#SBATCH --output=%x-%j.log
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=6
#SBATCH --threads-per-core=1
#SBATCH --time=10

(($#)) || set -- 12800 12800 100
set -- "${@//%a/${SLURM_ARRAY_TASK_ID:-%a}}"
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PLACES=cores OMP_PROC_BIND=close

# Meant for other jobs: a site's defaults, and what is left of a shell from srun --pty.
unset SLURM_CLUSTERS SLURM_TIMELIMIT
if [[ $SLURM_STEP_ID ]]; then
    unset "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_@}" "${!SLURM_PTY_@}"
    SLURM_MPI_TYPE=${SLURM_MPI_TYPE#none}
fi

# Some versions of srun don't take --cpus-per-task over from sbatch.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$OMP_NUM_THREADS" --export=ALL \
    halolife run "$@"
