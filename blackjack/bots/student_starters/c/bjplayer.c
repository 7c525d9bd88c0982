/* A blackjack player. The dealer starts it as: bjplayer num_players num_rounds num_decks chips
 *
 * For the rules and the protocol, run: bj-tourney manual protocol
 * Do the TODOs in order. Replace each call of todo() with your code, and then run `make check`.
 * If your course sets table limits, read them from the variables BJ_MIN_BET and BJ_MAX_BET.
 * Only bets and moves may go to stdout. Print everything else to stderr.
 */
#include <stdio.h>
#include <stdlib.h>

/* Stops at a step that is not written yet. The report of `make check` shows the message. */
void todo(const char *step) {
    fprintf(stderr, "TODO %s\n", step);
    exit(1);
}

/* Plays one round, and returns the chips that you have after it. */
long play_round(long chips) {
    /* Nobody asks for the bet. Make sure that it is really sent, and does not wait in a buffer. */
    todo("1: print a bet, from 1 to your chips");

    /* A deal looks like 8S,5D|KC. If end of file comes instead, the game is over. */
    todo("2: read your two cards and the dealer's up card");

    /* You must count your own total. What is an ace worth? Do you answer at 21? And over 21? */
    todo("3: print HIT and read a card, as often as you like, and then STAND");

    todo("4: read the result, and then the dealer's hand");

    /* The dealer never tells you your chips. A natural pays more than another win. */
    todo("5: work out your chips after this round");
    return chips;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s num_players num_rounds num_decks chips\n", argv[0]);
        return 2;
    }
    long chips = atol(argv[4]);

    /* TODO 7: the dealer sends SIGUSR1 at each shuffle. Make sure that it does not kill you. */

    chips = play_round(chips);
    todo("6: play more rounds, and exit with status 0 at end of file or with no chips");

    /* TODO 8: when every check passes, improve your moves. `make bench` measures them. */
    return 0;
}
