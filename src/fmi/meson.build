units_sources = files('description.c', 'units.c', 'units_name.c')
fmi_sources = units_sources + files(
  'archive.c', 'binary.c', 'call.c', 'channel.c', 'component.c', 'log.c', 'parse.c',
  'parse_attributes.c', 'parse_structure.c', 'parse_types.c', 'parse_variables.c', 'proxy.c',
  'remote.c', 'scratch.c',
)
if not has_cosim
  subdir_done()
endif

# The host links none of halolife's libraries, which would override an FMU's own copies. It does link
# libm, which many FMUs use without naming it.
fmu_host = executable('fmu-host', 'host/keeper.c', 'host/main.c', 'host/serve.c', 'binary.c', 'call.c',
                      'channel.c', 'description.c', 'component.c', '../base/os/threads.c',
                      '../base/os/directory.c', '../base/os/pool.c', '../base/os/wall.c',
                      '../base/error.c', '../base/text/number.c', '../sync/event.c',
                      include_directories: includes,
                      link_args: ['-Wl,--no-as-needed', '-lm'], override_options: cold_code,
                      dependencies: [mpi.partial_dependency(compile_args: true, includes: true),
                                     dependency('threads'), dependency('dl')])

# The host is embedded in halolife, so that a copy of that one file works, as from sbcast.
fmi_sources += custom_target(output: 'host_program.inc', input: fmu_host, capture: true,
                             command: ['sh', '-c', 'od -An -v -tu1 "$0" | sed "s/[0-9]*[0-9]/&,/g"',
                                       '@INPUT@'])
