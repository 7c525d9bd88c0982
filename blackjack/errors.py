"""The two ways in which a command fails. A player's fault is neither: it is a result."""

import errno


class InputError(Exception):
    """Bad arguments or input, found before any play. Commands exit with status 2."""


class HostError(Exception):
    """The engine or the host failed, and no player is to blame. Commands exit with status 3."""


def error_class_for(error: OSError) -> type[InputError | HostError]:
    """Choose the error to raise: HostError for a full or read-only disk, else InputError."""
    return HostError if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS) else InputError
