cli_sources = files(
  'args.c', 'info.c', 'launch.c', 'main.c', 'print.c', 'roll_call.c', 'signals.c', 'slurm.c',
  'team.c',

  'run.c', 'run_agree.c', 'run_checkpoint.c', 'run_files.c', 'run_legs.c', 'run_options.c',
  'run_progress.c', 'run_records.c', 'run_start.c', 'run_summary.c',

  'sync.c', 'sync_options.c', 'sync_work.c',
)
