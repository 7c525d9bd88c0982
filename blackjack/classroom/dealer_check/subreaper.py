"""Runs the dealer and adopts its orphans: `subreaper.py STATUS_FILE SIGUSR1 DEALER...`.

On Linux, each child that the dealer did not wait for becomes a child of this process, alive or as
a zombie. This process never waits for them, so the check can find them even on a busy host. It
also outlives the dealer, because otherwise the dealer's process group would be killed at once.
"""

import os
import signal
import sys

INHERIT_IGNORED, DEFAULT = "ignored", "default"
"""The action of SIGUSR1 in the dealer, and in its players until they set a handler."""

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    status_file, sigusr1, *dealer = sys.argv[1:]
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A dealer may signal its whole group. It inherits an ignored signal, but not a handler.
    for number in (signal.SIGUSR1, signal.SIGTERM, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, lambda *_: None)
    if sigusr1 == INHERIT_IGNORED:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    # If the dealer cannot be run, the shell prints the reason.
    argv = ["/bin/sh", "-c", 'exec "$@" </dev/null', "sh", *dealer]
    _, status = os.waitpid(os.posix_spawn(argv[0], argv, os.environ), 0)
    with open(f"{status_file}.new", "w") as file:
        file.write(str(os.waitstatus_to_exitcode(status)))
    os.rename(f"{status_file}.new", status_file)
    os.read(0, 1)


if __name__ == "__main__":
    main()
