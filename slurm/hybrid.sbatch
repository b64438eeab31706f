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

# Drop the variables that are meant for other jobs: a site's defaults, and the submitting job's.
unset SLURM_CLUSTERS SLURM_TIMELIMIT "${!SLURM_PTY_@}"
[[ -z $SLURM_STEP_ID ]] || unset "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_BIND@}"
[[ -z $SLURM_MEM_PER_CPU || -z $SLURM_MEM_PER_NODE ]] || unset "${!SLURM_MEM_PER_@}"

# Slurm's MPI plugin is your SLURM_MPI_TYPE, or the site's default, or else one that works.
# In the shell of a step, that variable is srun's and not yours, so it is tried like a default.
starts() { timeout 120 srun --export=ALL "$@" halolife 1 1 0 </dev/null &>/dev/null; }
[[ $SLURM_MPI_TYPE && ! $SLURM_STEP_ID ]] || starts || for plugin in pmix pmi2 cray_shasta; do
    starts --mpi=$plugin && export SLURM_MPI_TYPE=$plugin && break
done

# Some versions of srun don't take --cpus-per-task over from sbatch.
srun --cpus-per-task="$OMP_NUM_THREADS" --export=ALL halolife run "$@"
