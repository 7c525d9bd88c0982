"""The checks of a dealer. `--only` and the JSON name these ids, so they never change."""

from blackjack.classroom.checklist import Check

CHECKS = {
    "starts": Check(
        "It starts its players", "that `DEALER num_rounds num_decks chips PLAYER...` runs each once"
    ),
    "arguments": Check(
        "Players get the right arguments", "num_players num_rounds num_decks chips, and no more"
    ),
    "protocol": Check(
        "Each line is the one that is due",
        "the deal, a card for each HIT, the result, and the dealer's whole hand",
        "that hand in the order of drawing, with the up card first",
    ),
    "rounds": Check("It plays the rounds that were asked for", "num_rounds rounds for each seat"),
    "ends": Check("It ends normally", "an exit after the last round, with no crash", "status 0"),
    "results": Check("Results follow the rules", "the result that the two hands call for"),
    "dealer-draws": Check(
        "The dealer draws to 17, and stands on every 17",
        "a card at 16 or less and none at 17 or more, soft or hard, whatever the seats hold",
    ),
    "report": Check(
        "The final report",
        "each player's chips, in any wording",
        'on stdout only "Game outcome:", and then for each seat '
        '"Player 1 finished the game with 2 chips" or "Player 1 is broke!"',
    ),
    "payouts": Check(
        "Payouts", "1:1 for a win, 3:2 rounded down for a winning natural, and nothing for a tie"
    ),
    "shoe": Check(
        "Cards come from a shuffled shoe of num_decks decks",
        "no card more than num_decks times between two shuffles, and a new order after each",
    ),
    "shuffle-point": Check(
        "It shuffles when fewer than 52 cards are left",
        "a shuffle between two rounds if 51 cards or fewer are left, and at no other time",
    ),
    "shuffle-signal": Check(
        "SIGUSR1 announces each reshuffle",
        "one SIGUSR1 to every seat, in the round before or after each shuffle but the first",
    ),
    "full-table": Check(
        "Eight seats, with one path listed for all", "a process for each seat, and a whole game"
    ),
    "seed": Check(
        "-s repeats a game",
        "the same cards for the same seed, other cards for another, and a game without -s too",
        "seeds from 0 to 2^64-1, and new cards in each game without -s",
    ),
    "broke-player": Check(
        "A player that goes broke",
        "that it is reported with no chips, and that any others play on",
        'the words "is broke!"',
    ),
    "dying-player": Check(
        "A player that dies",
        "that the others play on",
        "that it loses a stake on the table and keeps its other chips",
    ),
    "bad-answer": Check(
        "A player that answers against the rules",
        "that the dealer does not crash or hang",
        "that the player is dropped with the chips that it has not staked, and the others play on",
    ),
    "leftovers": Check(
        "No process outlives the dealer",
        "that it waits for each of its children",
        "that it kills a player that stays",
    ),
    "bad-arguments": Check(
        "Bad arguments are refused",
        "no game, and an exit status that is not 0",
        "a message on stderr, before any player starts",
    ),
}
