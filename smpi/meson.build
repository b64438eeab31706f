# The same sources as a module for smpirun, and the program that calibrates its model.
# halolife-bench finds both from the path of halolife.
# meson doesn't take smpicc as a compiler, so this does what smpicc would.
shared_module('halolife-smpi', base_sources, sync_sources, life_sources, analysis_sources,
              files_sources, formats_sources, io_sources, cli_sources, opencl_absent, cosim_absent,
              ensemble_absent, timeline_sources,
              'arguments.c', 'backend.c', 'model.c', 'setup.c', 'tree.c',
              name_prefix: '', include_directories: includes,
              c_args: ['-isystem', simgrid.get_variable('includedir') / 'smpi',
                       '-include', meson.current_source_dir() / 'prelude.h'],
              dependencies: [simgrid, node_deps, io_deps, cli_deps],
              install: true, install_dir: libexec_dir)

executable('halolife-calibrate', 'calibrate.c', dependencies: engine_dep,
           install: true, install_dir: libexec_dir)
