# These run what gets installed, so `meson test` builds it. They need no Criterion.
r_pentomino = executable('r_pentomino', '../../examples/r_pentomino.c', link_with: library,
                         include_directories: '../../include', dependencies: mpi)
test('digests', alone, args: [files('digests.sh'), halolife, r_pentomino],
     suite: 'smoke', timeout: 120)

print_versions = executable('print_versions', 'print_versions.c',
                            include_directories: '../../include', link_with: library)
test('versions', alone, suite: 'smoke', timeout: 120,
     args: [files('versions.sh'), meson.project_version(), print_versions, halolife,
            meson.project_build_root() / 'meson-uninstalled/halolife-uninstalled.pc',
            files('../../bench/halolife_bench/__init__.py', '../../python/halolife/__init__.py')])
