/* Counts the fives that it has seen, minus the aces. It bets 8 when that count is at least 2 for
 * each unseen deck, and else 2.
 * It plays the usual chart. Build: cc -std=c99 -O2 -o ace_five ace_five.c */
#define _XOPEN_SOURCE 700 /* without this, -std=c99 hides sigaction */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t shuffled;
static int count, unseen;

/* Do not reset the count yet: the dealer's next cards are still from the old shoe. */
static void note_shuffle(int number) {
    (void)number;
    shuffled = 1;
}

static long long choose_bet(long long chips) {
    long long bet = count * 52 >= 2 * unseen ? 8 : 2;
    return bet < chips ? bet : chips;
}

/* `up` is 1 for an ace. */
static int wants_card(int total, int soft, int up) {
    if (soft) return total < (up >= 2 && up <= 8 ? 18 : 19);
    if (up == 1 || up >= 7) return total < 17;
    return total < (up >= 4 ? 12 : 13);
}

/* Counts a card, and returns its points. */
static int see(char rank) {
    count += (rank == '5') - (rank == 'A');
    unseen--;
    if (rank == 'A') return 1;
    return rank >= '2' && rank <= '9' ? rank - '0' : 10;
}

/* Returns the next line, which the next call overwrites. End of file ends the game. */
static const char *hear(void) {
    static char line[128];
    if (!fgets(line, sizeof line, stdin)) exit(0);
    return line;
}

/* Returns the chips won. A loss is a negative number. */
static long long play_round(long long bet) {
    printf("%lld\n", bet);
    const char *deal = hear(); /* 9D,3C|TH */
    int first = see(deal[0]), second = see(deal[3]), up = see(deal[6]);
    int hard = first + second, has_ace = first == 1 || second == 1;
    long long prize = has_ace && hard == 11 ? bet * 3 / 2 : bet;

    while (hard <= 21) {
        int soft = has_ace && hard <= 11;
        int total = soft ? hard + 10 : hard;
        if (total == 21 || !wants_card(total, soft, up)) {
            puts("STAND");
            break;
        }
        puts("HIT");
        int card = see(hear()[0]);
        hard += card;
        has_ace |= card == 1;
    }

    char result = hear()[0];
    const char *dealer = hear(); /* TH,4D,6C: its first card has been counted already */
    for (size_t at = 3; at < strlen(dealer); at += 3) see(dealer[at]);
    return result == 'W' ? prize : result == 'T' ? 0 : -bet;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s num_players num_rounds num_decks chips\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* flush at every newline, into a pipe too */

    struct sigaction action;
    memset(&action, 0, sizeof action);
    sigemptyset(&action.sa_mask);
    action.sa_handler = note_shuffle;
    action.sa_flags = SA_RESTART; /* without this, the signal makes a waiting fgets fail */
    sigaction(SIGUSR1, &action, NULL);

    shuffled = 1;
    for (long long chips = atoll(argv[4]); chips > 0;) {
        if (shuffled) {
            shuffled = count = 0;
            unseen = 52 * atoi(argv[3]);
        }
        chips += play_round(choose_bet(chips));
    }
    return 0;
}
