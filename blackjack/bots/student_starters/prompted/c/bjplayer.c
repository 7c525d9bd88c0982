/* A blackjack player. It needs none of the four arguments that the dealer gives it.
 *
 * For the lines that you read and write, run: bj-tourney manual prompted
 * Do the TODOs in order. Replace each call of todo() with your code, and then run `make check`.
 * Only answers may go to stdout. Print everything else to stderr.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stops at a step that is not written yet. The report of `make check` shows the message. */
void todo(const char *step) {
    fprintf(stderr, "TODO %s\n", step);
    exit(1);
}

int main(void) {
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        if (strncmp(line, "bet ", 4) == 0) {
            /* The line looks like: bet 1000. Make sure that your answer does not wait in a buffer.
             * If your course sets table limits, read the variables BJ_MIN_BET and BJ_MAX_BET.
             */
            todo("1: print a bet, from 1 to your chips");
        } else if (strncmp(line, "move ", 5) == 0) {
            /* The line looks like: move 8D,8S|AH STAND,HIT,DOUBLE,SPLIT */
            todo("2: print one of the legal moves");
        } else if (strncmp(line, "insure ", 7) == 0) {
            todo("3: print YES or NO");
        }
        /* Every other line needs no answer. */
    }

    /* TODO 4: when every check passes, improve your moves. `make bench` measures them, and
     * `bj-lab chart` shows the best ones, if you give it the rules of GAME in the Makefile.
     * Bet even numbers: half a chip is never paid, and a bet of 1 cannot be insured.
     * TODO 5: count cards. A line such as `seen 8D,8S,AH` lists cards that have left the shoe,
     * `shuffle` means that all are back, and the first line, `rules`, has the number of decks.
     * Bet more when the count is good. The bet gain of `make bench` shows whether it works.
     * If GAME has no table limits, add some: make bench OPTIONS="--min-bet 2 --max-bet 24"
     */
    return 0;
}
