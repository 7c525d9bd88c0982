"""A file that the kernel cannot run is a failure to start, and not an exit."""

import subprocess
from pathlib import Path

import pytest

from blackjack.process.executable import check_startable
from blackjack.process.program import CannotStart, Program
from tests.support import compile_c, linux_only


@linux_only
def test_what_the_kernel_would_not_run_is_a_failure_to_start(tmp_path):
    (tmp_path / "empty.c").write_text("int main(void) { return 0; }")
    binary = Path(compile_c(tmp_path / "empty.c", tmp_path / "empty")).read_bytes()
    for content in (
        b"echo no first line\n",
        b"\xcf\xfa\xed\xfe" + bytes(100),
        binary[:18] + b"\x08\x00" + binary[20:],
        binary[:70],
        binary.replace(b"/ld-", b"/xx-"),
        b"#!/no/such/interpreter\n",
    ):
        path = tmp_path / "player"
        path.write_bytes(content)
        path.chmod(0o755)
        with pytest.raises(OSError):
            subprocess.run([path])
        with pytest.raises(CannotStart):
            check_startable(Program((str(path),), str(tmp_path)))
