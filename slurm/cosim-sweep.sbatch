#!/bin/bash
# Sweeps one parameter of a scenario or an FMU as a job array. Task N takes the Nth value:
#   sbatch --array=1-3 cosim-sweep.sbatch heating.json tank.volume 0.1 0.2 0.4
# Without --array, one job takes the values in turn. Options for halolife cosim may follow a --.
# The results are sweep-JOB/N-VALUE.csv. Give each task a CPU for each asset.
#SBATCH --job-name=halolife-cosim-sweep
#SBATCH --output=%x-%j.log
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --threads-per-core=1
#SBATCH --time=10

# With no arguments, run the example that was built or installed with halolife.
home=$(dirname "$(readlink -f "$(command -v halolife)")")
[[ -d $home/examples ]] || home+=/../share/halolife
(($#)) || set -- "$home/examples/cosim/heating.json" tank.volume 0.1 0.2 0.4

scenario=$1 name=$2 values=()
shift 2
while (($#)) && [[ $1 != -- ]]; do
    values+=("$1")
    shift
done
shift

first=${SLURM_ARRAY_TASK_ID:-1} last=${SLURM_ARRAY_TASK_ID:-${#values[@]}}
if ((${#values[@]} == 0)); then
    echo "give a scenario, a parameter's name, and its values" >&2
    exit 2
elif ((first < 1 || last > ${#values[@]})); then
    echo "task $first has no value; submit with --array=1-${#values[@]}" >&2
    exit 2
fi

directory=sweep-${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}
mkdir -p "$directory" || exit
code=0
for ((n = first; n <= last; n++)); do
    value=${values[n - 1]}
    label=${value//[^[:alnum:].+-]/_}
    echo "$name=$value"
    halolife cosim "$scenario" "$@" --set "$name=$value" --output "$directory/$n-${label:0:100}.csv" ||
        code=$?
done
exit $code
