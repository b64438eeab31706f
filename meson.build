project('halolife', 'c', version: '1.1.0', meson_version: '>=0.63',
        default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE',
                      '-DHALOLIFE_BUILD="@0@ @1@, @2@"'.format(cc.get_id(), cc.version(),
                                                               get_option('buildtype')),
                      cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla',
                                                 '-Wno-missing-field-initializers'),
                      language: 'c')
includes = include_directories('include', 'src', '.')
assert(cc.get_define('HALOLIFE_VERSION', prefix: '#include <halolife/version.h>',
                     include_directories: includes) == '"@0@"'.format(meson.project_version()),
       'include/halolife/version.h has another version')
subdir('kernels')

if get_option('mpi') == ''
  mpi = dependency('mpi', language: 'c', method: 'config-tool', include_type: 'system')
else
  mpi = dependency(get_option('mpi'), include_type: 'system')
endif
node_deps = [kernels_dep, dependency('openmp'), dependency('threads'), dependency('libxxhash'),
             cc.find_library('m')]
engine_deps = [mpi, node_deps]
io_deps = [dependency('zlib'), dependency('libpng', include_type: 'system')]
cli_deps = [dependency('jansson')]

# Without this, the same sources build with no marker regions.
likwid = cc.find_library('likwid', has_headers: ['likwid.h'], required: get_option('likwid'))
if likwid.found()
  likwid = declare_dependency(dependencies: likwid, compile_args: '-DLIKWID_PERFMON')
endif

# Each sets NAME_sources.
subdir('src/base')
subdir('src/sync')
subdir('src/life')
subdir('src/io')
subdir('src/cli')

engine = static_library('engine', base_sources, sync_sources, life_sources,
                        include_directories: includes, dependencies: [engine_deps, likwid],
                        pic: true)
engine_dep = declare_dependency(link_with: engine, include_directories: includes,
                                dependencies: [engine_deps, likwid])
io = static_library('io', io_sources, dependencies: [engine_dep, io_deps])
io_dep = declare_dependency(link_with: io, dependencies: [engine_dep, io_deps])

executable('halolife', cli_sources, dependencies: [io_dep, cli_deps], install: true)

# The version script exports the halolife_* functions and nothing else.
exports = meson.current_source_dir() / 'src/exports.map'
library = shared_library('halolife', link_whole: engine, dependencies: [engine_deps, likwid],
                         link_args: '-Wl,--version-script=' + exports, link_depends: exports,
                         version: meson.project_version(), install: true)
import('pkgconfig').generate(name: 'halolife', libraries: ['-L${libdir}', '-lhalolife'],
                             description: 'Life boards and time sync on MPI; compile with mpicc')
install_headers('include/halolife/error.h', 'include/halolife/life.h', 'include/halolife/sync.h',
                'include/halolife/version.h', subdir: 'halolife')
install_man('docs/halolife.1')
foreach directory : ['slurm', 'examples']
  install_subdir(directory, install_dir: get_option('datadir') / 'halolife',
                 exclude_files: 'meson.build')
endforeach
install_subdir('docs', install_dir: get_option('datadir') / 'doc/halolife', strip_directory: true,
               exclude_files: 'halolife.1')
subdir('examples')

# Sanitizers can't follow SimGrid's switches between stacks.
simgrid = dependency('simgrid', required: get_option('smpi').disable_auto_if(
                                              get_option('b_sanitize') != 'none'))
if simgrid.found()
  subdir('smpi')
endif

if not get_option('tests').disabled()
  subdir('tests/kernels')
  subdir('tests/sync')
  subdir('tests/fuzz')
endif
criterion = dependency('criterion', required: get_option('tests'), include_type: 'system')
if criterion.found()
  subdir('tests/unit')
endif
