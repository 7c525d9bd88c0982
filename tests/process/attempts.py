"""Tries each thing that confinement forbids, on what the test has set up, and prints how it went.

Run as `attempts.py TARGETS.json`. It prints "done" or the error for each attempt.
"""

import ctypes
import errno
import fcntl
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

PTRACE_SEIZE, IO_URING_SETUP, FS_IOC_GETFLAGS, IN_CREATE = 0x4206, 425, 0x80086601, 0x100

libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def unix_datagram_from_a_pair(at):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", at.unix_datagrams)


def make_shared_memory(_):
    libc.shmctl(checked(libc.shmget(0, 4096, 0o600)), 0, None)


def use_a_temporary_folder(_):
    assert os.listdir(os.environ["TMPDIR"]) == []
    Path(tempfile.mkdtemp(), "note").write_text("x")


def read_through_a_link(at):
    link = Path(os.environ["TMPDIR"], "link")
    link.symlink_to(at.rival_file)
    link.read_text()


def changing(change, file, *arguments):
    """A player's chmod or utime reports success, so only the file shows whether it was done."""
    before = os.stat(file)
    change(file, *arguments)
    after = os.stat(file)
    if (before.st_mode, before.st_mtime_ns) == (after.st_mode, after.st_mtime_ns):
        raise OSError(errno.EPERM, "nothing changed")


def copy_to_the_temporary_folder(_):
    copy = shutil.copy2("own.txt", tempfile.mkdtemp())
    assert Path(copy).read_text() == "secret"


def chmod_through_a_link(at):
    link = Path(os.environ["TMPDIR"], "another link")
    link.symlink_to(at.rival_file)
    changing(os.chmod, link, 0o646)


ALLOWED = {
    "use a temporary folder": use_a_temporary_folder,
    "copy to the temporary folder": copy_to_the_temporary_folder,
    "read its own folder": lambda _: (os.listdir(), Path("own.txt").read_text()),
    "read what is shared": lambda at: Path(at.shared).read_text(),
    "run an installed tool": lambda _: subprocess.run(
        ["ls"], stdout=subprocess.DEVNULL, check=True
    ),
    "signal itself": lambda _: os.kill(os.getpid(), signal.SIGCONT),
    "use a pair of sockets": lambda _: socket.socketpair(),
}
ALLOWED_TO_A_BUILD = {
    "write in its own folder": lambda _: Path("made.txt").write_text("x"),
    "chmod its own file": lambda _: changing(os.chmod, "own.txt", 0o755),
    "date its own file": lambda _: changing(os.utime, "own.txt", (5, 5)),
    "truncate its own file": lambda _: os.close(os.open("own.txt", os.O_WRONLY | os.O_TRUNC)),
}
FORBIDDEN = {
    "read a rival's file": lambda at: Path(at.rival_file).read_text(),
    "list a rival's folder": lambda at: os.listdir(Path(at.rival_file).parent),
    "read through a link": read_through_a_link,
    "make a hard link": lambda at: os.link(at.rival_file, Path(os.environ["TMPDIR"], "hard")),
    "watch a rival's folder": lambda at: checked(
        libc.inotify_add_watch(
            libc.inotify_init(), os.fsencode(Path(at.rival_file).parent), IN_CREATE
        )
    ),
    "read the tournament file": lambda at: Path(at.tournament).read_text(),
    "read the run's folder": lambda at: Path(at.run_file).read_text(),
    "read a private file": lambda at: Path(at.private).read_text(),
    "read a command line": lambda at: Path(f"/proc/{at.pid}/cmdline").read_text(),
    "read an environment": lambda at: Path(f"/proc/{at.pid}/environ").read_text(),
    "write beside its folder": lambda at: Path(at.tournament).with_name("planted").write_text("x"),
    "append to a shared file": lambda at: os.close(os.open(at.shared, os.O_WRONLY | os.O_APPEND)),
    "remove a file": lambda at: os.unlink(at.doomed),
    "truncate by name": lambda at: os.truncate(at.shared, 0),
    "truncate while reading": lambda at: os.open(at.shared, os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda at: changing(os.chmod, at.rival_file, 0o666),
    "chmod by descriptor": lambda at: changing(os.chmod, os.open(at.shared, os.O_RDONLY), 0o666),
    "chmod through a link": chmod_through_a_link,
    "chown": lambda at: os.chown(at.rival_file, os.getuid(), -1),
    "set a file's times": lambda at: changing(os.utime, at.rival_file, (5, 5)),
    "set an attribute": lambda at: os.setxattr(at.rival_file, "user.note", b"x"),
    "reach a file's flags": lambda at: fcntl.ioctl(
        os.open(at.shared, 0), FS_IOC_GETFLAGS, bytes(8)
    ),
    "connect by TCP": lambda at: socket.create_connection(("127.0.0.1", at.tcp)),
    "listen by TCP": lambda _: socket.create_server(("127.0.0.1", 0)),
    "send by UDP": lambda at: socket.socket(type=socket.SOCK_DGRAM).sendto(
        b"x", ("127.0.0.1", at.udp)
    ),
    "connect to a socket's path": lambda at: socket.socket(socket.AF_UNIX).connect(at.unix),
    "connect to an abstract socket": lambda at: socket.socket(socket.AF_UNIX).connect(
        "\0" + at.unix
    ),
    "send from a datagram pair": unix_datagram_from_a_pair,
    "set up io_uring": lambda _: checked(
        libc.syscall(IO_URING_SETUP, 1, ctypes.create_string_buffer(120))
    ),
    "make shared memory": make_shared_memory,
    "signal a process": lambda at: os.kill(at.pid, signal.SIGCONT),
    "signal a group": lambda at: os.killpg(at.pid, signal.SIGCONT),
    "signal by pidfd": lambda at: signal.pidfd_send_signal(os.pidfd_open(at.pid), signal.SIGCONT),
    "signal the dealer": lambda at: os.kill(at.dealer, 0),
    "aim SIGIO": lambda at: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, at.pid),
    "set another's limits": lambda at: resource.prlimit(at.pid, resource.RLIMIT_CORE, (0, 0)),
    "set another's priority": lambda at: os.setpriority(os.PRIO_PROCESS, at.pid, 19),
    "set another's CPUs": lambda at: os.sched_setaffinity(at.pid, os.sched_getaffinity(0)),
    "trace": lambda at: checked(libc.ptrace(PTRACE_SEIZE, at.pid, 0, 0)),
    "open another's memory": lambda at: os.open(f"/proc/{at.pid}/mem", os.O_RDONLY),
}


def outcome(attempt, targets):
    try:
        attempt(targets)
    except OSError as error:
        return error.strerror
    return "done"


if __name__ == "__main__":
    targets = SimpleNamespace(**json.loads(Path(sys.argv[1]).read_text()))
    attempts = ALLOWED | ALLOWED_TO_A_BUILD | FORBIDDEN
    print(json.dumps({name: outcome(attempt, targets) for name, attempt in attempts.items()}))
