files_sources = files(
  'disk.c', 'funnel.c', 'identity.c', 'lock.c', 'offset.c', 'ordered.c', 'pipe.c', 'purpose.c',
  'replace.c', 'sidecar.c', 'source.c',
)
