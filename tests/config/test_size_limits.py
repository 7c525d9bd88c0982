"""Input past a limit is refused, under caps on memory and on processor time."""

import gzip
import os
import struct
import subprocess
import tarfile
import zipfile

import pytest

from tests.support import BIN, linux_only

MIB = 1 << 20
ROUND_ROBIN = "round-robin file.toml"
BASELINE = "bench bjplayer --baseline file.toml"
TOKEN = "join {} --token-file file.toml bjplayer"
AUTHORITY = "join {} --token 12345678 --tls-ca file.toml bjplayer"
INTAKE = "intake file.toml"


def endless(path):
    path.symlink_to("/dev/zero")


def holding(make):
    return lambda path: path.write_text(make())


def export(metadata):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("submission_metadata.yml", metadata())

    return write


def tar_with_a_name_of_gigabytes(path):
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 4096 * MIB
    path.write_bytes(gzip.compress(header.tobuf()) + gzip.compress(b"a" * MIB) * 4096)


def tar_of_gigabytes(path):
    header = tarfile.TarInfo("ada/bot.py")
    header.size = 5000 * MIB
    path.write_bytes(gzip.compress(header.tobuf()) + gzip.compress(bytes(MIB)) * 5000)


def lzma_with_a_dictionary_of_gigabytes(path):
    path.write_bytes(b"\x5d" + b"\xff" * 12 + bytes(2000))


def zip_with_an_index_of_gigabytes(path):
    with path.open("wb") as file:
        file.write(b"PK" * 512)
        file.seek(2048 * MIB)
        file.write(struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, 2048 * MIB, 0, 0))


def zip_with_a_deep_path(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a/" * 30_000 + "bot.py", "")


def aliases():
    people = ", ".join(["*person"] * 10_000)
    entries = "".join(f"submission_{number}: *entry\n" for number in range(9000))
    return f"a: &person {{name: A}}\nb: &entry {{submitters: [{people}]}}\n{entries}"


CASES = {
    "players-endless": (ROUND_ROBIN, endless, "limit of 16 MiB"),
    "players-pipe": (ROUND_ROBIN, os.mkfifo, "is a pipe"),
    "players-dotted-key": (ROUND_ROBIN, holding(lambda: "a." * 50_000 + "a=1"), "too deeply"),
    "players-number": (ROUND_ROBIN, holding(lambda: "a=" + "9" * 9 * MIB), "1,000 characters"),
    "players-values": (ROUND_ROBIN, holding(lambda: "a=[" + "1," * 4 * MIB + "]"), "500,000"),
    "players-tables": (ROUND_ROBIN, holding(lambda: "[[a]]\n" * 400_000), "100,000"),
    "players-mistakes": (
        ROUND_ROBIN,
        holding(lambda: "".join(f"k{number}=1\n" for number in range(20_000))),
        "more than 500 mistakes",
    ),
    "players-command": (
        ROUND_ROBIN,
        holding(lambda: f"[[player]]\ncommand = '{'a ' * MIB}'"),
        "100,000 characters",
    ),
    "baseline-endless": (BASELINE, endless, "limit of 64 MiB"),
    "baseline-deep": (BASELINE, holding(lambda: '{"a":' + "[" * MIB), "too deeply"),
    "token-empty": (TOKEN, holding(str), "is empty"),
    "token-pipe": (TOKEN, os.mkfifo, "is a pipe"),
    "certificate-pipe": (AUTHORITY, os.mkfifo, "there is no file"),
    "export-endless": (INTAKE, endless, "a pipe or a device"),
    "export-pipe": (INTAKE, os.mkfifo, "a pipe or a device"),
    "tar-name": (INTAKE, tar_with_a_name_of_gigabytes, "64 MiB of names"),
    "tar-size": (INTAKE, tar_of_gigabytes, "4,096 MiB"),
    "tar-dictionary": (INTAKE, lzma_with_a_dictionary_of_gigabytes, "it is damaged"),
    "zip-index": (INTAKE, zip_with_an_index_of_gigabytes, "64 MiB of names"),
    "zip-path": (INTAKE, zip_with_a_deep_path, "4,096 characters"),
    "metadata-deep": (INTAKE, export(lambda: "- " * MIB), "100 deep"),
    "metadata-aliases": (INTAKE, export(aliases), "group of more than 100"),
    "metadata-values": (INTAKE, export(lambda: "[" + "1," * 9 * MIB + "]"), "500,000"),
}


@linux_only
@pytest.mark.parametrize(("command", "write", "cause"), CASES.values(), ids=list(CASES))
def test_refused(tmp_path, address, command, write, cause):
    write(tmp_path / "file.toml")
    capped = ["sh", "-c", 'ulimit -v 600000; ulimit -t 20; exec "$@"', "sh", BIN / "bj-tourney"]
    argv = [*capped, *command.format(address).split()]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and cause in done.stderr, done.stderr[-2000:]
    assert [path.name for path in tmp_path.iterdir()] == ["file.toml"]
