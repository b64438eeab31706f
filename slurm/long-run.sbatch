#!/bin/bash
# A run that outlasts its time limit. Five minutes before the limit it writes a checkpoint and
# requeues itself, as often as it takes. The arguments go to halolife run:
#   sbatch long-run.sbatch 100000 100000 50000000 --output final.pbm
# In a job array, %a in an argument stands for the task's number.
#SBATCH --job-name=halolife-long-run
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=6
#SBATCH --threads-per-core=1
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue

stop=0
trap 'stop=1' USR1 TERM HUP

# One task of an array has the whole array's id.
job=${SLURM_JOB_ID:?submit this script with sbatch}
[[ $job != "$SLURM_ARRAY_JOB_ID" ]] || job+=_$SLURM_ARRAY_TASK_ID

(($#)) || set -- 100000 100000 100000
set -- "${@//%a/${SLURM_ARRAY_TASK_ID:-%a}}"
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PLACES=cores OMP_PROC_BIND=close

# Drop the variables that are meant for other jobs: a site's defaults, and the submitting job's.
unset SLURM_CLUSTERS SLURM_TIMELIMIT "${!SLURM_PTY_@}"
[[ -z $SLURM_STEP_ID ]] || unset "${!SLURM_CPU_BIND@}" "${!SLURM_MEM_BIND@}"
[[ -z $SLURM_MEM_PER_CPU || -z $SLURM_MEM_PER_NODE ]] || unset "${!SLURM_MEM_PER_@}"
[[ ! -v SBATCH_NO_REQUEUE ]] || scontrol update JobId="$job" Requeue=1

# Slurm's MPI plugin is your SLURM_MPI_TYPE, or the site's default, or else one that works.
# In the shell of a step, that variable is srun's and not yours, so it is tried like a default.
starts() { timeout 120 srun --export=ALL "$@" halolife 1 1 0 </dev/null &>/dev/null; }
change_plugin() {
    [[ $SLURM_MPI_TYPE && ! $SLURM_STEP_ID ]] || starts || for plugin in pmix pmi2 cray_shasta; do
        starts --mpi=$plugin && export SLURM_MPI_TYPE=$plugin && return
    done
    false
}
change_plugin

# A pattern in empty space is saved as its live cells, and any other board as a snapshot.
# A requeued job keeps its id, and so its checkpoint. A dry run would consume a piped input.
checkpoint=checkpoint-$SLURM_JOB_ID
is_sparse() {
    [[ $* == *--input* ]] || return
    for word; do [[ ! -p ${word#--input=} ]] || return; done
    halolife run --checkpoint "$checkpoint.rle.gz" "$@" --dry-run --json </dev/null 2>/dev/null |
        grep -q '"sparse": true'
}
if [[ -e $checkpoint.rle.gz ]] || { [[ ! -e $checkpoint.pbm ]] && is_sparse "$@"; }; then
    checkpoint+=.rle.gz
else
    checkpoint+=.pbm
fi

# The regular checkpoints are for a node that fails without warning.
# srun's own failures exit with 69, to tell them from halolife's.
run() {
    SLURM_EXIT_ERROR=69 srun --cpus-per-task="$OMP_NUM_THREADS" --export=ALL \
        --kill-on-bad-exit=0 --wait=60 halolife run \
        --checkpoint "$checkpoint" --checkpoint-every 30m --resume "$@" &
    # srun passes the signal on to the ranks, but drops one that comes while it starts them.
    while kill -0 $! 2>/dev/null; do
        ((stop)) && kill -USR1 $!
        sleep 1
    done
    wait $!
}

# scancel also causes a checkpoint. With "Incomplete", a cancelled job is not requeued.
requeue() {
    case $(scontrol show job "$job") in
    '') false ;;
    *' Requeue=0 '*) echo "Requeueing is off. Go on from $checkpoint by hand." ;;
    *' Reason=TimeLimit '*) ((status != 75)) || scontrol requeue "$job" ;;
    *) scontrol requeue Incomplete "$job" ;;
    esac
}

# The pauses outlast the five minutes that Slurm takes to find a dead node and requeue its jobs.
for pause in 1 3 9 27 81 243 0; do
    run "$@"
    status=$?
    case $status in
    0) exit 0 ;;
    1 | 2) change_plugin || exit "$status" ;; # a busy controller may have failed the right plugin's trial
    75 | 138 | 143) stop=1 ;;                 # saved, or signalled before it had begun
    69) ;;                                    # the controller may be busy
    *) ((stop == 0)) || exit "$status" ;;     # a crash while saving would come again in every job
    esac
    while ((stop == 0 && pause-- > 0)); do sleep 1; done
    if ((stop)); then
        until requeue; do sleep 3; done
        break
    fi
done
exit "$status"
