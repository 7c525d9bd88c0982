"""Where matches are played: this process, workers or a cluster."""
