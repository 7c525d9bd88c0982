"""The two ways in which a command fails. A player's fault is neither: it is a result."""


class InputError(Exception):
    """Bad arguments or input, found before any play. Commands exit with status 2."""


class HostError(Exception):
    """The engine or the host failed, and no player is to blame. Commands exit with status 3."""
