files_sources = files(
  'identity.c', 'lock.c', 'pipe.c', 'replace.c', 'sidecar.c', 'source.c',
)
