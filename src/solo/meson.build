solo_sources = files('advance.c', 'board.c', 'cells.c', 'engine.c', 'files.c', 'plane.c')
