#!/bin/bash
# One run on GPUs, with a rank for each: --ntasks says how many. The arguments go to halolife run:
#   sbatch --partition=gpu --ntasks=8 gpu.sbatch 200000 200000 10000 --output final.pbm
# In a job array, %a in an argument stands for the task's number.
#SBATCH --job-name=halolife-gpu
#SBATCH --output=%x-%j.log
#SBATCH --ntasks=4
#SBATCH --gpus-per-task=1
#SBATCH --threads-per-core=1
#SBATCH --time=10

(($#)) || set -- 50000 50000 10000
set -- "${@//%a/${SLURM_ARRAY_TASK_ID:-%a}}"

# Meant for other jobs: a site's defaults, and what is left of the job that submitted this one.
unset SLURM_CLUSTERS SLURM_TIMELIMIT "${!SLURM_PTY_@}" SLURM_GPUS SLURM_GPUS_PER_NODE
[[ -z $SLURM_STEP_ID ]] || unset "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_BIND@}"
[[ -z $SLURM_MEM_PER_CPU || -z $SLURM_MEM_PER_NODE ]] || unset "${!SLURM_MEM_PER_@}"

# srun takes --gpus-per-task over from sbatch, and so shows each rank only its own GPU.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --export=ALL \
    halolife run --kernel opencl "$@"
