#!/bin/bash
# One run on GPUs, with a rank for each: --ntasks says how many. The arguments go to halolife run:
#   sbatch --partition=gpu --ntasks=8 gpu.sbatch 200000 200000 10000 --output final.pbm
# A rank's second core is for the threads of the GPU's driver.
# In a job array, %a in an argument stands for the task's number.
#SBATCH --job-name=halolife-gpu
#SBATCH --output=%x-%j.log
#SBATCH --ntasks=4
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=2
#SBATCH --threads-per-core=1
#SBATCH --time=10

(($#)) || set -- 50000 50000 10000
set -- "${@//%a/${SLURM_ARRAY_TASK_ID:-%a}}"

# Drop the variables that are meant for other jobs: a site's defaults, and the submitting job's.
unset SLURM_CLUSTERS SLURM_TIMELIMIT "${!SLURM_PTY_@}" SLURM_GPUS SLURM_GPUS_PER_NODE
[[ -z $SLURM_STEP_ID ]] || unset "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_BIND@}"
[[ -z $SLURM_MEM_PER_CPU || -z $SLURM_MEM_PER_NODE ]] || unset "${!SLURM_MEM_PER_@}"

# Slurm's MPI plugin is your SLURM_MPI_TYPE, or the site's default, or else one that works.
# In the shell of a step, that variable is srun's and not yours, so it is tried like a default.
starts() { timeout 120 srun --export=ALL "$@" halolife 1 1 0 </dev/null &>/dev/null; }
[[ $SLURM_MPI_TYPE && ! $SLURM_STEP_ID ]] || starts || for plugin in pmix pmi2 cray_shasta; do
    starts --mpi=$plugin && export SLURM_MPI_TYPE=$plugin && break
done

# srun takes --gpus-per-task over from sbatch, and so shows each rank only its own GPU.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --export=ALL halolife run --kernel opencl "$@"
