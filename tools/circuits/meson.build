executable('circuit-search', 'main.c', dependencies: engine_dep, build_by_default: false)
