"""An open chat model on this machine, for a study that names no server."""
