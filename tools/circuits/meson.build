# The search is mostly population counts. It takes only the names of rules from the engine.
executable('circuit-search', 'anneal.c', 'main.c', 'netlist.c', 'problem.c',
           c_args: host_machine.cpu_family() == 'x86_64' ? ['-mpopcnt'] : [],
           dependencies: engine_dep)
