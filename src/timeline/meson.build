timeline_sources = files('lane.c')
