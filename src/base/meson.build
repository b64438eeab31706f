base_sources = files(
  'error.c', 'version.c',
  'mpi/agree.c', 'mpi/memory.c', 'mpi/placement.c', 'mpi/ranks.c', 'mpi/skew.c', 'mpi/spin.c',
  'mpi/wait.c',
  'os/cpus.c', 'os/directory.c', 'os/marker.c', 'os/memory.c', 'os/pages.c', 'os/pool.c',
  'os/threads.c', 'os/wall.c',
  'text/duration.c', 'text/nearest.c', 'text/number.c',
)
