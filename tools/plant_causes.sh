#!/usr/bin/env bash
# Plants each cause of lost efficiency on two real cores and 16 simulated ones, and prints POP's factors.
# Usage: tools/plant_causes.sh DIR. It needs root, for a network namespace, and a CPU with AVX2.
set -euo pipefail
dev=$(cd "$(dirname "$0")/.." && pwd)/dev
out=$(realpath "$1")
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
study=(bench sweep strong --out "$out" --workers '1,2' --repeats 7 --balance 'off,on' --cols 8192)
usual=(--rows 4096 --generations 4000 --halo-depth 8)

# A halolife whose ranks take the slower, portable kernel where the condition holds.
slow_where() {
    mkdir -p "$out/programs"
    cat >"$out/programs/$1" <<END
#!/usr/bin/env bash
[[ \$1 == run ]] && (($2)) && set -- "\$@" --kernel portable
exec '${dev%/*}/build/release/halolife' "\$@"
END
    chmod +x "$out/programs/$1"
    "$dev" "${study[@]}" "${usual[@]}" --label "$1" --halolife "$out/programs/$1"
}

"$dev" "${study[@]}" "${usual[@]}" --label nothing
slow_where slow-rank 'OMPI_COMM_WORLD_RANK == 1'
slow_where slower-cores 'OMPI_COMM_WORLD_SIZE == 2'
"$dev" "${study[@]}" --label deep-halos --rows 512 --generations 32000 --halo-depth 128
OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo unshare --net sh -ec '
    ip link set lo up mtu 9000
    tc qdisc add dev lo root tbf rate 100mbit burst 20k latency 100ms
    exec "$@"' sh "$dev" "${study[@]}" "${usual[@]}" --label slow-network

simulate() {
    "$dev" bench sweep strong --out "$out" --launcher smpi --workers 1,16 --balance off,on \
        --rows 6400 --cols 8192 --generations 8000 --label "$@"
}
simulate nothing --platform fabric --halo-depth 8
simulate slow-rank --platform fabric --halo-depth 8 --slow-ranks 5:0.5
simulate slower-cores --platform fabric --halo-depth 8 --slow-ranks 1-15:0.6
simulate deep-halos --platform fabric --halo-depth 128
simulate slow-network --platform nodes=16,cores=1,latency=400us --halo-depth 8

"$dev" bench report "$out"
tail -n 1 "$out"/tables/factors/*.csv
