cli_sources = files(
  'args.c', 'info.c', 'launch.c', 'main.c', 'print.c',

  'run.c', 'run_checkpoint.c', 'run_files.c', 'run_legs.c', 'run_options.c',
  'run_progress.c', 'run_signals.c', 'run_start.c', 'run_stats.c', 'run_stats_read.c',
  'run_summary.c',

  'sync.c', 'sync_options.c', 'sync_work.c',
)
