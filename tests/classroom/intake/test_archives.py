"""Odd names, links and damage in folders, zips and tars."""

import io
import os
import random
import stat
import tarfile
import unicodedata
import zipfile

import pytest

from blackjack.classroom.intake.archives import Unreadable, members_of
from blackjack.classroom.intake.unpack import Unpacker
from tests.classroom.intake.support import (
    tarred,
    zipped,
)


@pytest.mark.parametrize(
    "raw", ["é".encode("cp437"), "é".encode(), unicodedata.normalize("NFD", "é").encode()]
)
def test_a_zip_s_names_in_any_encoding(course, raw):
    stand_in = "~" * len(raw)  # zipfile would mark any other name as UTF-8
    data = zipped({f"caf{stand_in}\\a.py": "", "日本/a.py": ""})
    assert list(course.take(data.replace(b"caf" + stand_in.encode(), b"caf" + raw))) == [
        "café",
        "日本",
    ]


def test_nothing_is_written_outside_a_submission_s_folder(course):
    outside = course.root / "outside"
    outside.mkdir()
    (outside / "private").write_text("private")
    link = zipfile.ZipInfo("zip-link/out")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    paths = {"../../../../../outside/x": "x", f"{outside}/y": "y", "out/z": "z", "a.py": ""}
    specials = (tarfile.SYMTYPE, "out", outside), (tarfile.LNKTYPE, "hard", outside / "private")
    players = course.take(
        zipped(
            {
                "../../../outside/w": "w",
                link: str(outside),
                "zip-link/out/v": "v",
                "zip-link/a.py": "",
                "tar/work.tar.gz": tarred(paths, *specials),
                "zip/work.zip": zipped(paths),
            }
        )
    )
    assert [path.name for path in outside.iterdir()] == ["private"]
    assert not any(path.is_symlink() or path.name == "hard" for path in course.home.rglob("*"))
    assert [player["command"] for player in players.values()] == [["python3", "a.py"]] * 3
    assert 'outside/w (its path has "..")' in course.said and '"out": it is a link' in course.said


def test_a_student_s_link_is_not_followed(course):
    source = course.source({"a/bot.py": "", "b/notes.txt": ""})
    (source / "b/bot.py").symlink_to(source / "a/bot.py")
    os.mkfifo(source / "b/pipe.py")
    assert set(course.files(course.take(source)["b"])) == {"notes.txt"}


# From Python 3.14 on, the methods include Zstandard.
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
