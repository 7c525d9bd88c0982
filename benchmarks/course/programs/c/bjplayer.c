/* Plays blackjack with a flat bet. */
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"

#define BET 10

static volatile sig_atomic_t shuffled;
static int total, aces;

static void on_shuffle(int number) { shuffled = number; }

static void say(const char *answer) {
    printf("%s\n", answer);
    fflush(stdout);
}

static char *hear(void) {
    static char buffer[256];
    char *line = fgets(buffer, sizeof buffer, stdin);
    if (line == NULL) exit(0);
    line[strcspn(line, "\n")] = '\0';
    return line;
}

static void add_card(char rank) {
    total += card_value(rank);
    if (rank == 'A') aces++;
    while (total > 21 && aces > 0) {
        total -= 10;
        aces--;
    }
}

int chart(int up) {
    if (aces > 0) return up >= 9 ? 19 : 18;
    if (up >= 7) return 17;
    return up >= 4 ? 12 : 13;
}

/* Returns the chips won. */
static long play_round(long bet) {
    char text[32];
    sprintf(text, "%ld", bet);
    say(text);

    char *deal = hear();
    int up = card_value(deal[6]);
    total = aces = 0;
    add_card(deal[0]);
    add_card(deal[3]);
    long prize = total == 21 ? bet * 3 / 2 : bet;
    while (total < chart(up)) {
        say("HIT");
        add_card(hear()[0]);
    }
    if (total <= 21) say("STAND");

    char *result = hear();
    long won = strcmp(result, "WIN") == 0 ? prize : strcmp(result, "TIE") == 0 ? 0 : -bet;
    hear(); /* the dealer's hand */
    return won;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s num_players num_rounds num_decks chips\n", argv[0]);
        return 2;
    }
    struct sigaction action = {.sa_handler = on_shuffle, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);

    long chips = atol(argv[4]);
    while (chips > 0) chips += play_round(chips < BET ? chips : BET);
    return 0;
}
