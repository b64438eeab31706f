# A program's own policy keeps the engine's out, since that is in a static library.
executable('halolife-shuffled', 'random_policy.c', dependencies: program_deps,
           objects: halolife.extract_all_objects(recursive: false))
executable('library-shuffled', 'library.c', 'random_policy.c', dependencies: engine_dep)
