/* Deals blackjack to one to eight players, each a child process on two pipes. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cards.h"

#define MAX_PLAYERS 8

typedef struct {
    pid_t pid;
    FILE *to, *from;
    int playing;
    long chips, bet;
    Hand hand;
} Player;

static Player players[MAX_PLAYERS];
static int count, decks;

static void usage(void) {
    fprintf(stderr, "usage: bjdealer [-s seed] num_rounds num_decks chips player...\n");
    exit(2);
}

static void start(Player *p, char *path, char **numbers) {
    int down[2], up[2];
    char seats[16];
    if (pipe(down) < 0 || pipe(up) < 0 || (p->pid = fork()) < 0) {
        perror("bjdealer");
        exit(1);
    }
    for (int i = 0; i < 2; i++) {
        fcntl(down[i], F_SETFD, FD_CLOEXEC);
        fcntl(up[i], F_SETFD, FD_CLOEXEC);
    }
    if (p->pid == 0) {
        dup2(down[0], STDIN_FILENO);
        dup2(up[1], STDOUT_FILENO);
        sprintf(seats, "%d", count);
        execl(path, path, seats, numbers[0], numbers[1], numbers[2], (char *)NULL);
        perror(path);
        _exit(127);
    }
    close(down[0]);
    close(up[1]);
    p->to = fdopen(down[1], "w");
    p->from = fdopen(up[0], "r");
    p->chips = atol(numbers[2]);
    p->playing = 1;
}

static void drop(Player *p) {
    if (!p->playing) return;
    p->playing = 0;
    fclose(p->to);
    fclose(p->from);
}

static void tell(Player *p, const char *line) {
    if (!p->playing) return;
    fprintf(p->to, "%s\n", line);
    fflush(p->to);
}

/* The player's next word, or "" if it has gone. */
static const char *hear(Player *p) {
    static char line[1100];
    char *word = fgets(line, sizeof line, p->from) ? strtok(line, " \t\r\n") : NULL;
    return word ? word : "";
}

static void play_hand(Player *p, Card up) {
    char line[16];
    p->hand.count = 0;
    Card first = draw_card(&p->hand), second = draw_card(&p->hand);
    sprintf(line, "%c%c,%c%c|%c%c", first.rank, first.suit, second.rank, second.suit, up.rank,
            up.suit);
    tell(p, line);
    while (p->playing && hand_total(&p->hand) <= 21) {
        const char *move = hear(p);
        if (strcmp(move, "STAND") == 0) break;
        if (strcmp(move, "HIT") == 0) {
            Card card = draw_card(&p->hand);
            sprintf(line, "%c%c", card.rank, card.suit);
            tell(p, line);
        } else {
            p->chips -= p->bet;
            drop(p);
        }
    }
}

static const char *result_of(const Hand *hand, const Hand *house) {
    int mine = hand_total(hand), theirs = hand_total(house);
    if (mine > 21) return "BUST";
    if (is_natural(hand)) return is_natural(house) ? "TIE" : "WIN";
    if (is_natural(house)) return "LOSS";
    if (theirs > 21 || mine > theirs) return "WIN";
    return mine == theirs ? "TIE" : "LOSS";
}

static void settle(Player *p, const Hand *house) {
    char line[3 * MAX_HAND + 1];
    const char *result = result_of(&p->hand, house);
    if (result[0] == 'W') p->chips += is_natural(&p->hand) ? p->bet * 3 / 2 : p->bet;
    else if (result[0] != 'T') p->chips -= p->bet;
    for (int i = 0; i < house->count; i++)
        sprintf(line + 3 * i, "%c%c,", house->cards[i].rank, house->cards[i].suit);
    line[3 * house->count - 1] = '\0';
    tell(p, result);
    tell(p, line);
    if (p->chips == 0) drop(p);
}

static void play_round(void) {
    Hand house = {.count = 0};
    for (Player *p = players; p < players + count; p++) {
        if (p->playing) p->bet = atol(hear(p));
        if (p->bet < 1 || p->bet > p->chips) drop(p);
    }
    Card up = draw_card(&house);
    draw_card(&house);
    for (int i = 0; i < count; i++)
        if (players[i].playing) play_hand(&players[i], up);
    while (hand_total(&house) < 17) draw_card(&house);
    if (cards_left() < 52) {
        shuffle_shoe(decks);
        for (int i = 0; i < count; i++)
            if (players[i].playing) kill(players[i].pid, SIGUSR1);
    }
    for (int i = 0; i < count; i++)
        if (players[i].playing) settle(&players[i], &house);
}

int main(int argc, char **argv) {
    unsigned seed = time(NULL);
    if (argc > 2 && strcmp(argv[1], "-s") == 0) {
        seed = strtoul(argv[2], NULL, 10);
        argc -= 2;
        argv += 2;
    }
    count = argc - 4;
    if (count < 1 || count > MAX_PLAYERS) usage();
    int rounds = atoi(argv[1]);
    decks = atoi(argv[2]);
    if (decks < 2 || decks > 8) usage();
    if (rounds < 1 || atol(argv[3]) < 1) usage();

    signal(SIGPIPE, SIG_IGN);
    for (int i = 0; i < count; i++) start(&players[i], argv[4 + i], argv + 1);
    srand(seed);
    shuffle_shoe(decks);
    for (int round = 0; round < rounds; round++) play_round();

    for (int i = 0; i < count; i++) drop(&players[i]);
    for (int i = 0; i < count; i++) waitpid(players[i].pid, NULL, 0);
    printf("Game outcome:\n");
    for (int i = 0; i < count; i++) {
        if (players[i].chips == 0) printf("Player %d is broke!\n", i + 1);
        else printf("Player %d finished the game with %ld chips\n", i + 1, players[i].chips);
    }
    return 0;
}
