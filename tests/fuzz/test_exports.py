"""Names in exports and archives, damaged archives, and Makefiles."""

import io
import resource
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from blackjack.classroom.intake.archives import Kind, Member
from blackjack.classroom.intake.makefile import Makefile
from blackjack.classroom.intake.services import read_uploads
from blackjack.errors import InputError
from tests.classroom.intake.support import MAIN, MAKE, Course, snapshot, tarred, zipped
from tests.fuzz.inputs import costly, damaged, made_of
from tests.support import linux_only, run

NAMES = made_of(
    *"aAéß名-_.//\\*'\"$#% \n\t\x7f\xa0\u0301\u2028\u202e\ufffe",
    *("-1", "_7_", "_LATE", "..", ".c", ".py", ".zip", ".tar", "Makefile", "x" * 250),
    most=5,
)


def taken_in(archive):
    """Return the entrants, after checking that the file loads and nothing else was written."""
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder))
        try:
            players = course.take(archive)
        except InputError:
            assert not any(course.home.iterdir())
            raise
        assert {path.name for path in course.root.iterdir()} == {"home", "source1"}
        assert {path.name for path in course.home.iterdir()} == {"entrants", "players.toml"}
        assert not any(path.is_symlink() for path in course.home.rglob("*"))
        try:
            assert len(course.settings().entrants) == len(players)
        except InputError as error:
            pytest.fail(f"intake wrote a file that is refused: {error}")
        return players


@given(st.lists(NAMES.filter(bool), max_size=4), st.sampled_from([zipped, tarred]), st.booleans())
def test_no_name_in_one_students_archive_harms_the_class(names, pack, inner):
    content = zipped({"bot.c": MAIN}) if inner else MAIN
    handed_in = pack(dict.fromkeys(names, content))
    players = taken_in(zipped({"ada/bot.c": MAIN, "bob/work.zip": handed_in}))
    assert list(players) == ["ada", "bob"] and "command" in players["ada"]


@given(st.lists(NAMES, min_size=1, max_size=4), st.sampled_from(["{}/bot.c", "{}", "{}_1_2_a.c"]))
@example(["x" * 201, "x" * 202, " ", "\u2028"], "{}/bot.c")
def test_any_names_of_students_give_a_file_that_loads(names, form):
    with suppress(InputError):
        taken_in(tarred({form.format(name): MAIN for name in names}))


WORK = {"hw/Makefile": MAKE, "hw/bjplayer.c": MAIN}


def sparse_tar_cut_short():
    info = tarfile.TarInfo("a.c")
    info.type = tarfile.GNUTYPE_SPARSE
    header = bytearray(info.tobuf(tarfile.GNU_FORMAT))
    header[482] = 1  # more of its map follows
    header[148:155] = b"%06o\0" % tarfile.calc_chksums(header)[0]
    return bytes(header)


@given(st.sampled_from([zipped(WORK), tarred(WORK)]).flatmap(damaged))
@example(sparse_tar_cut_short())
def test_a_damaged_archive_harms_only_its_owner(archive):
    players = taken_in(zipped({"ada/bot.c": MAIN, "bob/work.zip": archive}))
    assert list(players) == ["ada", "bob"] and "command" in players["ada"]


@given(
    made_of("ada", "é", "-", "'", "_de", "late").filter(bool),
    st.booleans(),
    st.tuples(st.integers(0), st.integers(0, 10**20)),
    made_of("a", "_", "_1", "_22_", "_late_", ".c", " ", ".html", "text").filter(bool),
)
def test_a_canvas_name_is_read_back(student, late, ids, file):
    name = f"{student}{'_LATE' * late}_{ids[0]}_{ids[1]}_{file}"
    (read,) = read_uploads([Member((name,), Kind.FILE, io.BytesIO)]).submissions
    assert (read.name, read.late, read.ids) == (student, late, [str(ids[0])])
    assert [member.path for member in read.attempts[""]] == [file]


def gradescope(metadata):
    files = {f"submission_{number}/bot.c": MAIN for number in (1, 2)}
    return zipped(files | {"submission_metadata.yml": metadata})


def metadata_of(*groups):
    return yaml.safe_dump(
        {
            f"submission_{number}": {":submitters": people}
            for number, people in enumerate(groups, start=1)
        }
    )


words = NAMES | st.sampled_from(["007", "null", "N/A", "\0"])
groups = st.lists(st.fixed_dictionaries({":name": words, ":sid": words}), max_size=2)


@costly
@given(groups, groups)
def test_every_gradescope_submission_becomes_an_entrant(first, second):
    assert len(taken_in(gradescope(metadata_of(first, second)))) == 2


METADATA = metadata_of([{":name": "Ada", ":sid": "1"}], [{":name": b"Bob", ":email": "b@b"}])


@costly
@given(damaged(METADATA, made_of(*"[]{}:-&*!'\"\n \0", "&a ", "*a", "!binary ", "---", most=2)))
def test_damaged_metadata_is_refused_or_loses_no_submission(metadata):
    with suppress(InputError):
        assert len(taken_in(gradescope(metadata))) >= 2


@given(
    st.sampled_from(["bjplayer", "bot_2", "my-bot", "a.out", "bin/player"]),
    st.sampled_from(["{name}", "$(T)", "${{T}}", "$(U)"]),
    st.sampled_from(["=", " := ", "\t?= ", " = \\\n  "]),
    st.sampled_from(["$@", "$(T)", "./$(T)"]),
    st.lists(st.sampled_from(["# x: y", "clean:\n\trm x", ".PHONY: go\ngo:", "a.o: a.c", "C=cc"])),
)
def test_a_makefiles_program_is_found_however_it_is_written(name, target, equals, output, others):
    rule = f"{target.format(name=name)}: a.o\n\tcc -o {output} a.o"
    text = "\n".join([f"T{equals}{name}", "U = $(T)", *others, rule])
    assert Makefile(text).programs() == {name: True}


@given(
    made_of(
        *["a", "b", "/", ".", "..", "-", ";", "`", "$(a)", "$@", ":", "=", "#", "\\", "-o"],
        " ",
        "\t",
        "\n",
        most=30,
    )
)
def test_a_makefile_names_nothing_outside_its_folder_and_no_option(makefile):
    for name in Makefile(makefile).programs() | Makefile(makefile).files_made():
        assert set(name) <= set("abo/-") and name[0] not in "/-"


VERSIONS = st.dictionaries(
    st.sampled_from(["p.py", "q.py", "s/p.c", "dealer.py", "d/dealer.c", "Makefile", "a b.zip"]),
    st.sampled_from(["input()", MAIN, MAKE, "Popen(stdin=PIPE)", "from . import q"]),
    min_size=1,
    max_size=3,
)
EDITS = ["", "# a note\n", "late = true\n", "shuffle_signal = false  # why\n", "env.A = '1'\n"]


@costly
@given(VERSIONS, VERSIONS, st.sampled_from(EDITS))
@example({"p.py": "from . import q"}, {"Makefile": MAKE}, EDITS[-1])
def test_an_update_gives_the_programs_of_a_first_intake_and_is_idempotent(old, new, edit):
    def export(files):
        return zipped({f"ada/{name}": text for name, text in files.items()} | {"bob/p.c": MAIN})

    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder))
        course.take(export(old))
        file = course.home / "players.toml"
        file.write_text(file.read_text().replace('id = "ada"\n', f'id = "ada"\n{edit}'))
        updated, before = course.take(export(new), update=True), snapshot(course.home)
        course.take(export(new), update=True)
        assert snapshot(course.home) == before and edit in file.read_text()
    first = taken_in(export(new))
    for key in ("dir", "command", "build", "unplaced", "dealer", "dealer_dir", "dealer_build"):
        assert updated["ada"].get(key) == first["ada"].get(key)


OUTSIZED = {
    "many targets": {"s/Makefile": " ".join(f"t{n}" for n in range(36_000)) + ":"},
    "a variable made of itself": {"s/Makefile": f"A = {'$(A)' * 500}\n{'$(A)' * 100}:"},
    "a name of dashes": {f"{n}{'-a' * 2000}/a.c": "" for n in range(200)},
    "deep metadata": {"submission_metadata.yml": "- " * 200_000},
}


@linux_only
@pytest.mark.parametrize("case", OUTSIZED)
def test_outsized_input_takes_bounded_cpu_and_memory(tmp_path, case):
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))

    (tmp_path / "all.zip").write_bytes(zipped(OUTSIZED[case] | {"s/a.c": MAIN}))
    done = run("bj-tourney", "intake", "all.zip", cwd=tmp_path, preexec_fn=limit)
    assert done.returncode in (0, 2), done.stderr
