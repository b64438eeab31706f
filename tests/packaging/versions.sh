#!/bin/sh
# Everything that states halolife's version states the same one.
set -eu
version=$1 print_versions=$2 halolife=$3 pkgconfig_file=$4 bench_package=$5 module=$6

expect() {
    [ "$2" = "$3" ] || {
        echo "$1: '$2', and not '$3'"
        exit 1
    }
}

expect "version.h's numbers, its string, and the library" "$("$print_versions")" \
    "$version $version $version"
expect "halolife --version" "$("$halolife" --version)" "halolife $version"
expect "pkg-config" "$(grep '^Version:' "$pkgconfig_file")" "Version: $version"
expect "halolife-bench" "$(grep '^__version__' "$bench_package")" "__version__ = \"$version\""
expect "the Python module" "$(grep '^__version__' "$module")" "__version__ = \"$version\""
