"""The house player, the Filler, and the kit for Python players."""
