cli_sources = files(
  'args.c', 'info.c', 'launch.c', 'main.c', 'print.c',

  'run.c',

  'sync.c', 'sync_options.c', 'sync_work.c',
)
