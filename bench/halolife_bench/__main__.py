from halolife_bench.cli import main

raise SystemExit(main())
