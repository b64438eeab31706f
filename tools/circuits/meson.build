# The search is mostly population counts.
executable('circuit-search', 'anneal.c', 'main.c', 'netlist.c', 'problem.c',
           c_args: host_machine.cpu_family() == 'x86_64' ? ['-mpopcnt'] : [],
           dependencies: engine_dep, build_by_default: false)
executable('circuit-check', 'check.c', 'plain_gates.c', dependencies: kernels_dep,
           c_args: no_copied_jumps, build_by_default: false)
