"""The students' programs: correct sources, and the edits that vary them or plant a bug."""

from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).resolve().parent / "programs"
EXAMPLE = PROGRAMS.parents[2] / "examples/class/submissions/student-01"  # has the C dealer
MAKEFILES = sorted(PROGRAMS.glob("makefiles/*.mk"))
FILES = {
    "c": {"player": "bjplayer.c", "dealer": "bjdealer.c"},
    "python": {"player": "bjplayer.py", "dealer": "bjdealer.py"},
    "java": {"player": "Player.java", "dealer": "Dealer.java"},
}
SOURCES = {
    "c": [PROGRAMS / "c/bjplayer.c", *(EXAMPLE / n for n in ("bjdealer.c", "cards.c", "cards.h"))],
    "python": sorted(PROGRAMS.glob("python/*.py")),
    "java": sorted(PROGRAMS.glob("java/*.java")),
}


class Bug(NamedTuple):
    """A mistake in one program, and the check that it must cost.

    `edits` has the old and the new text for each language in which students make that mistake.
    `None` in their place leaves the whole file out.
    """

    program: str
    name: str
    check: str
    edits: dict[str, tuple[str, str] | None]


def _bug(program: str, name: str, check: str, **edits: tuple[str, str] | None) -> Bug:
    return Bug(program, name, check, edits)


_ENDLESS_ACE_LOOP = (" && aces > 0) {", ") {\n        if (aces == 0) continue;")
_PRIZE = ("total == 21 ? bet * 3 / 2 : bet", "bet")
_TIE = ('mine == theirs ? "TIE" : "LOSS"', '"LOSS"')

BUGS = [
    _bug(
        "player",
        "no flush",
        "first-bet",
        c=("    fflush(stdout);\n", ""),
        python=(", flush=True", ""),
        java=("(System.out, true)", "(System.out)"),
    ),
    _bug(
        "player",
        "no SIGUSR1 handler",
        "signal",
        c=("    sigaction(SIGUSR1, &action, NULL);\n", ""),
        python=("    signal.signal(signal.SIGUSR1, signal.SIG_IGN)\n", ""),
        java=('        Signal.handle(new Signal("USR1"), signal -> {});\n', ""),
    ),
    _bug(
        "player",
        "aces always 11",
        "aces",
        c=("    if (rank == 'A') aces++;\n", ""),
        python=('sum(card[0] == "A" for card in hand)', "0"),
        java=('        if (card.startsWith("A")) aces++;\n', ""),
    ),
    _bug(
        "player",
        "wrong chips after a natural",
        "chips-natural",
        c=_PRIZE,
        python=("bet * 3 // 2 if total == 21 else bet", "bet"),
        java=_PRIZE,
    ),
    _bug(
        "player",
        "crash at end of file",
        "exit-at-eof",
        c=("    if (line == NULL) exit(0);\n", ""),
        python=("    if not line:\n        sys.exit(0)\n", ""),
        java=("        if (line == null) System.exit(0);\n", ""),
    ),
    _bug(
        "player",
        "prompts on stdout",
        "stray-output",
        c=("    say(text);\n", '    say("Place your bet:");\n    say(text);\n'),
        python=("    say(bet)\n", '    say("Place your bet:")\n    say(bet)\n'),
        java=("out.println(bet);", 'out.println("Place your bet:");\n        out.println(bet);'),
    ),
    _bug(
        "player",
        "compile error",
        "starts",
        c=("    return won;", "    return winnings;"),
        java=("String hear() throws IOException", "String hear()"),
    ),
    _bug(
        "player",
        "endless loop on a bust",
        "bust",
        c=_ENDLESS_ACE_LOOP,
        python=(
            "while total > 21 and aces > 0:",
            "while total > 21:\n        if aces == 0:\n            continue",
        ),
        java=_ENDLESS_ACE_LOOP,
    ),
    _bug("dealer", "none handed in", "starts", c=None, python=None, java=None),
    _bug(
        "dealer",
        "compile error",
        "starts",
        c=("    p->playing = 1;", "    p->active = 1;"),
        python=("def playing(seats):", "def playing(seats)"),
        java=("import java.util.Arrays;\n", ""),
    ),
    _bug(
        "dealer",
        "no flush",
        "protocol",
        c=("    fflush(p->to);\n", ""),
        python=(", flush=True", ""),
        java=("getOutputStream(), true)", "getOutputStream())"),
    ),
    _bug(
        "dealer",
        "leaks pipe ends to its players",
        "ends",
        c=("        fcntl(down[i], F_SETFD, FD_CLOEXEC);\n", ""),
    ),
    _bug("dealer", "keeps its players' pipe ends", "dying-player", c=("    close(up[1]);\n", "")),
    _bug(
        "dealer",
        "natural paid 1:1",
        "payouts",
        c=("is_natural(&p->hand) ? p->bet * 3 / 2 : p->bet", "p->bet"),
        python=("self.bet * 3 // 2 if is_natural(self.hand) else self.bet", "self.bet"),
        java=("Cards.isNatural(hand) ? bet * 3 / 2 : bet", "bet"),
    ),
    _bug(
        "dealer",
        "hits soft 17",
        "dealer-draws",
        c=(
            "    while (hand_total(&house) < 17) draw_card(&house);\n",
            "    for (;; draw_card(&house)) {\n"
            "        int hard = 0, total = hand_total(&house);\n"
            "        for (int i = 0; i < house.count; i++)\n"
            "            hard += house.cards[i].rank == 'A' ? 1\n"
            "                                               : card_value(house.cards[i].rank);\n"
            "        if (total > 17 || hard >= 17) break;\n"
            "    }\n",
        ),
        # Only a soft hand can take a ten and keep its total.
        python=(
            "hand_total(house) < 17",
            'hand_total(house) < 17 or hand_total(house) == hand_total([*house, "TS"]) == 17',
        ),
        java=(
            "Cards.total(house) < 17",
            "Cards.total(house) < 17 || Cards.total(house) == 17\n"
            "                && house.stream().mapToInt(Cards::value)"
            ".map(v -> v == 11 ? 1 : v).sum() == 7",
        ),
    ),
    _bug(
        "dealer",
        "ties lose",
        "results",
        c=_TIE,
        python=('"TIE" if mine == theirs else "LOSS"', '"LOSS"'),
        java=_TIE,
    ),
    _bug(
        "dealer",
        "no shuffle signal",
        "shuffle-signal",
        c=("kill(players[i].pid, SIGUSR1);", "{ /* TODO */ }"),
        python=("seat.process.send_signal(signal.SIGUSR1)", "pass  # TODO"),
        java=("            for (Seat seat : seats) if (seat.playing) seat.signal();\n", ""),
    ),
    _bug(
        "dealer",
        "wrong shuffle point",
        "shuffle-point",
        c=("cards_left() < 52", "cards_left() < 26"),
        python=("len(shoe.cards) < 52", "len(shoe.cards) <= 52"),
        java=("shoe.size() < 52", "shoe.size() < 40"),
    ),
    _bug(
        "dealer",
        "ignores -s",
        "seed",
        c=("srand(seed)", "srand(time(NULL))"),
        python=("random.seed(args.seed)", "random.seed()"),
        java=("            random.setSeed(Long.parseLong(args[1]));\n", ""),
    ),
    _bug("dealer", "dies of SIGPIPE", "dying-player", c=("    signal(SIGPIPE, SIG_IGN);\n", "")),
    _bug(
        "dealer",
        "never waits",
        "leftovers",
        c=("    for (int i = 0; i < count; i++) waitpid(players[i].pid, NULL, 0);\n", ""),
        python=("        seat.process.wait()\n", ""),
        java=("        for (Seat seat : seats) seat.process.waitFor();\n", ""),
    ),
    _bug(
        "dealer",
        "accepts bad arguments",
        "bad-arguments",
        c=("    if (rounds < 1 || atol(argv[3]) < 1) usage();\n", ""),
        python=(", choices=range(2, 9)", ""),
        java=("        if (decks < 2 || decks > 8) usage();\n", ""),
    ),
]

# Not a bug: the dealer gives its players a second to start.
SLEEP = {
    "c": ("    srand(seed);\n", "    sleep(1);\n    srand(seed);\n"),
    "python": ("    random.seed(", "    import time\n\n    time.sleep(1)\n    random.seed("),
    "java": ("        for (int round", "        Thread.sleep(1000);\n        for (int round"),
}


class Strategy(NamedTuple):
    """A flat bet, and the total from which to stand: `None` for the chart."""

    bet: int
    stand_on: int | None

    def __str__(self) -> str:
        play = f"hits below {self.stand_on}" if self.stand_on else "plays the chart"
        return f"bets {self.bet} and {play}"


def _replace_once(text: str, old: str, new: str) -> str:
    assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times in its source"
    return text.replace(old, new)


def source_files(
    language: str, strategy: Strategy, bugs: list[Bug], sleeps: bool = False
) -> dict[str, str]:
    """The text of one student's source files, by their names."""
    files = {path.name: path.read_text() for path in SOURCES[language]}
    bet = "BET " if language == "c" else "BET = "
    chart = "chart(soft, up)" if language == "python" else "chart(up)"
    edits = [("player", (f"{bet}10", f"{bet}{strategy.bet}"))]
    if strategy.stand_on:
        edits.append(("player", (f"< {chart}", f"< {strategy.stand_on}")))
    if sleeps:
        edits.append(("dealer", SLEEP[language]))
    for program, edit in [*edits, *((bug.program, bug.edits[language]) for bug in bugs)]:
        name = FILES[language][program]
        if edit:
            files[name] = _replace_once(files[name], *edit)
        else:
            del files[name]
    return files
