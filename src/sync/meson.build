sync_sources = files()
