# Its strips change their form at random, and with --balance on its rows move at random too.
executable('halolife-restless', 'random_choice.c', '../../balance/random_policy.c',
           dependencies: program_deps, objects: halolife.extract_all_objects(recursive: false))
