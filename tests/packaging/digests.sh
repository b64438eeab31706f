#!/bin/sh
# The built program and shared library reach the boards that every release has reached.
set -eu
halolife=$1 r_pentomino=$2

expect() {
    wanted=$1
    shift
    printed=$("$@")
    echo "$printed" | grep -F "$wanted" || {
        echo "$*: no '$wanted' in: $printed"
        exit 1
    }
}

for threads in 1 3; do
    expect '"digest": "e4eac0caf5070ee6"' "$halolife" 200 300 100 --seed 7 --threads $threads --json
done
expect 'population 116, digest 2246a1f1e1795ff2' "$r_pentomino"
