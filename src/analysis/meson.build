analysis_sources = files(
  'period/copy.c', 'period/runs.c', 'period/search.c',
  'verify/blocks.c', 'verify/patch.c', 'verify/verify.c', 'verify/windows.c',
)
