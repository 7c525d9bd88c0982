"""Damage under each compression that this Python's tarfile reads, as Zstandard from 3.14 on."""

import io
import random
import tarfile

import pytest

from blackjack.classroom.intake.members import Unreadable, members_of
from blackjack.classroom.intake.unpack import Unpacker


@pytest.mark.parametrize("method", sorted(tarfile.TarFile.OPEN_METH.keys() - {"tar"}))
def test_a_damaged_tar_is_refused_in_words(method, tmp_path):
    packed, rng = io.BytesIO(), random.Random(1)
    with tarfile.open(fileobj=packed, mode=f"w:{method}") as tar:
        for name in ("a.c", "b.c"):
            info = tarfile.TarInfo(name)
            info.size = 150_000  # more than a block, so that damage is met after the first header
            tar.addfile(info, io.BytesIO(bytes(rng.choices(b"int x;\n", k=info.size))))
    whole, reasons = packed.getvalue(), []
    for at in range(0, len(whole), len(whole) // 8):
        (tmp_path / "work").write_bytes(whole[:at] + b"\xff" * (len(whole) - at))
        try:
            with members_of(tmp_path / "work") as members:
                Unpacker(10).unpack(members, tmp_path / str(at))
        except Unreadable as reason:
            reasons.append(str(reason))
    assert reasons and all("cannot be read" in reason for reason in reasons)
