"""What a program may use, and under `confine` what it may reach."""

from msgspec import Struct

MIB = 1 << 20


class Limits(Struct, frozen=True):
    """The table `[limits]`. Sizes are in MiB, and `read` holds absolute paths."""

    confine: bool = False
    memory: int = 1024
    file_size: int = 64
    processes: int = 64
    build_time: float = 120.0
    read: tuple[str, ...] = ()

    def for_a_build(self) -> "Limits":
        """A compiler needs more than a player, and `make -j` starts many."""
        return Limits(
            self.confine,
            max(self.memory, 2048),
            max(self.file_size, 256),
            max(self.processes, 256),
            self.build_time,
            self.read,
        )
