"""The applications that a sweep can start: halolife, or a command of the user's."""
