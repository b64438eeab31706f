# The same sources as a module for smpirun, which halolife-bench finds from the program's path.
# meson doesn't take smpicc as a compiler, so this does what smpicc would.
shared_module('halolife-smpi', base_sources, sync_sources, life_sources, io_sources, cli_sources,
              'simulated.c', name_prefix: '', include_directories: includes,
              c_args: ['-isystem', simgrid.get_variable('includedir') / 'smpi',
                       '-include', meson.current_source_dir() / 'prelude.h'],
              dependencies: [simgrid, node_deps, io_deps, cli_deps],
              install: true, install_dir: 'libexec/halolife')
