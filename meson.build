project('halolife', 'c', version: '1.6.0', meson_version: '>=0.63',
        default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE',
                      '-DHALOLIFE_BUILD="@0@ @1@, @2@"'.format(cc.get_id(), cc.version(),
                                                               get_option('buildtype')),
                      cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla',
                                                 '-Wno-missing-field-initializers',
                                                 '-fno-semantic-interposition'),
                      language: 'c')
includes = include_directories('include', 'src', '.')
assert(import('fs').read('include/halolife/version.h').contains('"@0@"'.format(meson.project_version())),
       'include/halolife/version.h has another version')
subdir('kernels')

if get_option('mpi') == ''
  mpi = dependency('mpi', language: 'c', method: 'config-tool', include_type: 'system')
else
  mpi = dependency(get_option('mpi'), include_type: 'system')
endif
assert(cc.compute_int('MPI_VERSION', prefix: '#include <mpi.h>', dependencies: mpi) >= 3,
       'halolife needs MPI 3.0 or later')
cc.has_header('sys/random.h', required: true)  # glibc 2.25

# Before 0.8, xxHash gives other hashes, and so other soups and digests. Its library kept its
# soname, so an old one could stand in at run time: we compile the header in and link nothing.
xxhash = declare_dependency(
  dependencies: dependency('libxxhash', version: '>=0.8.0').partial_dependency(compile_args: true),
  compile_args: '-DXXH_INLINE_ALL=')
openmp = dependency('openmp', version: '>=4.5')  # places
node_deps = [kernels_dep, openmp, dependency('threads'), xxhash, cc.find_library('m')]
io_deps = [dependency('zlib', version: '>=1.2.9'),  # gzfread
           dependency('libpng', version: '>=1.6.0', include_type: 'system')]
cli_deps = [dependency('jansson', version: '>=2.8')]  # s? in json_pack

# CPATH, CFLAGS or another dependency's directory can put an older header before pkg-config's.
foreach others : [[mpi], [mpi, io_deps, cli_deps]]
  assert(cc.compute_int('XXH_VERSION_NUMBER', prefix: '#include <xxhash.h>',
                        dependencies: [others, xxhash]) >= 800,
         'the xxhash.h that the compiler finds is older than 0.8, and would give other digests')
endforeach

if get_option('b_sanitize').contains('address')
  leak_check = static_library('leak_check', 'tests/support/leak_check.c',
                              include_directories: includes, dependencies: mpi)
  mpi = declare_dependency(dependencies: mpi, link_with: leak_check,
                           link_args: ['-Wl,--wrap=MPI_Init_thread,--wrap=MPI_Finalize',
                                       '-Wl,--wrap=halolife_sync_destroy'])
endif
engine_deps = [mpi, node_deps, dependency('dl')]

# Instrumented code takes twice as long to compile if it is optimised, which pays only in hot loops.
cold_code = get_option('b_sanitize') == 'none' ? [] : ['optimization=0']

# Without this, the same sources build with no marker regions.
likwid = cc.find_library('likwid', has_headers: ['likwid.h'], required: get_option('likwid'))
if likwid.found()
  # It is loaded at run time.
  likwid = declare_dependency(compile_args: '-DLIKWID_PERFMON')
endif

# Only its headers: the library is loaded at run time.
has_opencl = cc.has_header('CL/cl.h', args: '-DCL_TARGET_OPENCL_VERSION=120',
                           required: get_option('opencl'))

# Without these, the program lacks `halolife cosim`, and nothing else.
fmi_deps = [dependency('libzip', version: '>=1.1', method: 'pkg-config', required: get_option('cosim')),
            dependency('expat', required: get_option('cosim'))]
has_cosim = fmi_deps[0].found() and fmi_deps[1].found()
summary('halolife cosim', has_cosim ? 'built' : 'left out: it needs libzip and expat')

# Each sets NAME_sources.
subdir('src/base')
subdir('src/timeline')
subdir('src/sync')
subdir('src/life')
subdir('src/life/backends/opencl')
subdir('src/ensemble')
subdir('src/analysis')
subdir('src/files')
subdir('src/formats')
subdir('src/io')
subdir('src/solo')
subdir('src/fmi')
subdir('src/cosim')
subdir('src/cli')

engine = static_library('engine', base_sources, timeline_sources, sync_sources, life_sources,
                        tiled_sources, opencl_sources, ensemble_sources, include_directories: includes,
                        dependencies: [engine_deps, likwid], pic: true)
engine_dep = declare_dependency(link_with: engine, include_directories: includes,
                                dependencies: [engine_deps, likwid])
io = static_library('io', analysis_sources, files_sources, formats_sources, io_sources,
                    dependencies: [engine_dep, io_deps], override_options: cold_code, pic: true)
io_dep = declare_dependency(link_with: io, dependencies: [engine_dep, io_deps])

program_deps = [io_dep, cli_deps, has_cosim ? fmi_deps : []]
halolife = executable('halolife', cli_sources, ensemble_job_sources, ensemble_command,
                      has_cosim ? [fmi_sources, cosim_sources, cosim_command] : cosim_absent,
                      dependencies: program_deps, override_options: cold_code, install: true)

# A wheel has the library and its headers inside the Python package, and its {datadir} is the prefix.
wheel = get_option('wheel')
if wheel
  python = import('python').find_installation()
  package_dir = python.get_install_dir(pure: false) / 'halolife'
endif
share_dir = wheel ? get_option('datadir') / 'share' : get_option('datadir')
libexec_dir = (wheel ? get_option('datadir') : '') / 'libexec/halolife'

# A wheel can't hold symbolic links, so there the file itself has the soname.
library_place = {'version': meson.project_version()}
if wheel
  library_place = {'name_suffix': 'so.' + meson.project_version().split('.')[0],
                   'install_dir': package_dir}
endif

# The version script exports the halolife_* functions and nothing else.
exports = meson.current_source_dir() / 'src/exports.map'
library = shared_library('halolife', solo_sources, link_whole: engine, dependencies: io_dep,
                         link_args: '-Wl,--version-script=' + exports, link_depends: exports,
                         install: true, kwargs: library_place)
headers = files('include/halolife/ensemble.h', 'include/halolife/error.h',
                'include/halolife/life.h', 'include/halolife/solo.h',
                'include/halolife/sync.h', 'include/halolife/version.h', 'include/halolife/world.h')
man_pages = files('docs/halolife.1', 'docs/halolife-bench.1')
if wheel
  subdir('python')
else
  import('pkgconfig').generate(name: 'halolife', libraries: ['-L${libdir}', '-lhalolife'],
                               description: 'Life boards and time sync on MPI; compile with mpicc')
  install_headers(headers, subdir: 'halolife')
  install_man(man_pages)
endif
# bash-completion loads the file that has a command's name.
install_data('src/cli/completion.sh', 'src/cli/completion.sh', rename: ['halolife', 'halolife-bench'],
             install_dir: share_dir / 'bash-completion/completions')
foreach directory : ['slurm', 'examples']
  install_subdir(directory, install_dir: share_dir / 'halolife',
                 exclude_files: ['meson.build', 'cosim/meson.build'])
endforeach
install_subdir('docs', install_dir: share_dir / 'doc/halolife', strip_directory: true,
               exclude_files: ['halolife.1', 'halolife-bench.1'])
subdir('examples')
subdir('tools/circuits')

# Sanitizers can't follow SimGrid's switches between stacks.
simgrid = dependency('simgrid', required: get_option('smpi').disable_auto_if(
                                              get_option('b_sanitize') != 'none'))
if simgrid.found()
  subdir('smpi')
endif

criterion = dependency('criterion', required: get_option('tests'), include_type: 'system')
if not get_option('tests').disabled()
  subdir('tests')
endif
