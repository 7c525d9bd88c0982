import sys

import pytest

from blackjack.config.players_file import settings_for
from blackjack.errors import InputError

TWO = '[[player]]\ncommand = "bjplayer"\n[[player]]\ncommand = "bjplayer"\n'


def load(folder, content, kind="round-robin", **options):
    path = folder / "players.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return settings_for(path, kind, **options)


def refusal(folder, content, **options):
    with pytest.raises(InputError) as caught:
        load(folder, content, **options)
    return str(caught.value)


def touch(path, mode=0o755):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n")
    path.chmod(mode)
    return str(path)


def test_the_defaults(tmp_path):
    settings = load(tmp_path, TWO)
    game, timeouts = settings.game, settings.timeouts
    assert (game.rounds, game.decks, game.chips, game.hit_on_21) == (1000, 6, 1000, False)
    assert (timeouts.start, timeouts.move, timeouts.game, settings.forgive) == (10, 1, None, ())
    assert [entrant.name for entrant in settings.entrants] == ["bjplayer", "bjplayer-2"]
    assert settings.entrants[0].program.argv[0] == sys.executable
    assert 2**64 < settings.seed != load(tmp_path, TWO).seed


def test_an_option_beats_the_file(tmp_path):
    content = f'[game]\nrounds = 5\n[tournament]\nseed = "{2**128 - 1}"\n{TWO}'
    assert load(tmp_path, content).seed == 2**128 - 1
    settings = load(tmp_path, content, seed="0", game={"rounds": 9})
    assert (settings.seed, settings.game.rounds) == (0, 9)
    assert refusal(tmp_path, content, game={"rounds": 0}).startswith(
        "--rounds must be a whole number from 1"
    )


def test_commands_are_files_words_or_lists_and_no_shell_sees_them(tmp_path):
    spaced, ada = touch(tmp_path / "my bot"), touch(tmp_path / "students/ada/bjplayer")
    touch(tmp_path / "bot.py", 0o644)
    settings = load(tmp_path, """
        [[player]]
        command = "my bot"
        [[player]]
        command = "sh bot.py '$HOME; ls' *"
        [[player]]
        command = "students/ada/bjplayer"
        [[player]]
        command = "bjplayer"
        dir = "students/ada"
        shuffle_signal = false
        env = { JAVA_HOME = "jdk" }
        [[player]]
        name = "bot"
        command = ["./my bot", "a b"]
        """)  # fmt: skip
    programs = {entrant.name: entrant.program for entrant in settings.entrants}
    assert list(programs) == ["my bot", "bot-2", "ada", "ada-2", "bot"]
    assert programs["my bot"].argv == (spaced,)
    assert programs["bot-2"].argv[1:] == ("bot.py", "$HOME; ls", "*")
    assert programs["bot"].argv == (spaced, "a b")
    assert (programs["ada"].argv, programs["ada"].dir) == ((ada,), str(tmp_path))
    own = programs["ada-2"]  # a student's own bjplayer is never replaced by the house's
    assert (own.argv, own.dir) == ((ada,), str(tmp_path / "students/ada"))
    assert own.environment()["JAVA_HOME"] == "jdk" and not settings.entrants[3].shuffle_signal


def test_every_mistake_is_reported_at_once_with_its_place_and_a_fix(tmp_path):
    touch(tmp_path / "plain", 0o644)
    message = refusal(tmp_path, """
        seed = 7
        [game]
        round = 10
        decks = 9
        chips = true
        hit_on_21 = "yes"
        [timeout]
        [timeouts]
        move = nan
        [tournament]
        forgive = ["timeuot"]
        [[player]]
        name = "Zoë"
        comand = "bjplayer"
        [[player]]
        name = "Zoe\\u0308"
        command = "./plain"
        [[player]]
        command = "./gone"
        env = { N = 1 }
        [[player]]
        command = "sh gone.py"
        [[player]]
        command = "bjplayer"
        dir = "nowhere"
        """)  # fmt: skip
    expected = [
        'top level: unknown key "seed". It belongs under [tournament].',
        'top level: unknown key "timeout". Did you mean "timeouts"?',
        '[game]: unknown key "round". Did you mean "rounds"?',
        "[game], decks: must be a whole number from 1 to 8, but is 9",
        "[game], chips: must be a whole number",
        "[game], hit_on_21: must be true or false",
        "[timeouts], move: must be a number of seconds",
        'but is "timeuot". Did you mean "timeout"?',
        '[[player]] 1 ("Zoë"): unknown key "comand". Did you mean "command"?',
        '[[player]] 1 ("Zoë"): has no command',
        "name: entrant 1 has the same name",
        '"./plain" is not executable. Run chmod +x',
        '[[player]] 3, env: "N" must be text in quotes',
        '[[player]] 3, command: there is no "./gone"',
        '[[player]] 4, command: there is no "gone.py"',
        "[[player]] 5, dir: there is no folder",
    ]
    assert [line for line in expected if line not in message] == []
    assert f"has {len(expected)} mistakes" in message


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("= 20", '= "20"').encode(),
        lambda text: text.replace("= 20", "= 20.0").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, save):
    clean = f'[game]\nrounds = 20\n[tournament]\nseed = 1\n{TWO}name = "李 Zoë"\n'
    assert load(tmp_path, save(clean)) == load(tmp_path, clean)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[[player]]\ncommand = “bjplayer”\n", "straight quotes"),
        ('[[player]]\ncommand = "students\\ada\\player"\n', "Write paths with /"),
        ("[[player]]\ncommand = bjplayer\n", "Text goes in quotes"),
        ("[game]\nhit_on_21 = True\n", "lower case"),
        ("[game]\nrounds = 1,000\n", "digits only"),
        (f'[game]\nrounds = "1.000"\n{TWO}', "Write 1000 or 1"),
        (f'{TWO}command = "x"\n', "Is a [[player]] line missing"),
        ('[player]\ncommand = "bjplayer"\n', "double brackets"),
        ('name = "Zoë"'.encode("cp1252"), "line 1: this is not UTF-8"),
        ("", "needs at least 2 entrants, but has 0"),
        (TWO + '[[player]]\ncommand = "it\'s"', "no closing quotation"),
        (TWO + '[[player]]\ncommand = "player.c"', "Compile it"),
        (TWO + '[[player]]\ncommand = ["a\\u0000"]', "names no program"),
        ("player = [1, 2]", "must be a table of keys"),
        ("x = " + "[" * 5000, "nested too deeply"),
        ("#" * (16 << 20) + "\n", "limit of 16 MiB"),
        ("[[player]]\n" * 10_001, "the limit is 10,000"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(tmp_path, content, cause):
    assert cause in refusal(tmp_path, content)


def test_a_repeated_name_gets_the_next_number_that_is_free(tmp_path):
    settings = load(tmp_path, f'{TWO}{TWO}name = "bjplayer-2"')
    names = [entrant.name for entrant in settings.entrants]
    assert names == ["bjplayer", "bjplayer-3", "bjplayer-4", "bjplayer-2"]


def test_a_bracket_needs_only_one_entrant(tmp_path):
    one = '[[player]]\ncommand = "bjplayer"\n'
    assert len(load(tmp_path, one, "elimination").entrants) == 1
    assert "needs at least 2 entrants" in refusal(tmp_path, one)
    assert "needs at least 1 entrant," in refusal(tmp_path, "", kind="elimination")
