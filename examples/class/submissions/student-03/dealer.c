/* Deals correctly, but never waits for its children. A card is a number from 0 to 51. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EACH_SEAT for (int s = 0; s < seats; s++) if (seated[s])
#define NAME(card) "A23456789TJQK"[(card) % 13], "CDHS"[(card) / 13]

/* Seat 8 is the dealer's own. */
int seats, seated[8], to[8], pids[8], hand[9][24], held[9], shoe[416], left;
long purse[8], bet[8];
FILE *from[8];

void refill(int decks) {
    for (left = 0; left < 52 * decks; left++) {
        int place = random() % (left + 1);
        shoe[left] = shoe[place];
        shoe[place] = left % 52;
    }
}

int take(int s) { return hand[s][held[s]++] = shoe[--left]; }

int worth(int s) {
    int sum = 0, ace = 0;
    for (int i = 0; i < held[s]; i++) {
        sum += hand[s][i] % 13 < 9 ? hand[s][i] % 13 + 1 : 10;
        ace |= hand[s][i] % 13 == 0;
    }
    return ace && sum < 12 ? sum + 10 : sum;
}

/* 0 for a bust, 22 for a natural, or else the total. */
int strength(int s) { return worth(s) > 21 ? 0 : worth(s) + (worth(s) == 21 && held[s] == 2); }

int main(int argc, char **argv) {
    int skip = argc > 2 && !strcmp(argv[1], "-s") ? 3 : 1;
    char **arg = argv + skip, word[16];
    srandom(skip == 3 ? atol(argv[2]) : getpid());
    seats = argc - skip - 3;
    if (seats < 1 || seats > 8 || atoi(arg[0]) < 1 || atoi(arg[1]) < 2 || atoi(arg[1]) > 8 ||
        atol(arg[2]) < 1) {
        fputs("Bad arguments\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    sprintf(word, "%d", seats);
    for (int s = 0; s < seats; s++) {
        int in[2], out[2];
        if (pipe(in) || pipe(out) || (pids[s] = fork()) < 0) return 1;
        if (pids[s] == 0) {
            dup2(in[0], 0);
            dup2(out[1], 1);
            for (int fd = 3; fd < 64; fd++) close(fd);
            execl(arg[3 + s], arg[3 + s], word, arg[0], arg[1], arg[2], NULL);
            _exit(1);
        }
        close(in[0]);
        close(out[1]);
        to[s] = in[1];
        from[s] = fdopen(out[0], "r");
        purse[s] = atol(arg[2]);
        seated[s] = 1;
    }
    refill(atoi(arg[1]));
    for (int rounds = atoi(arg[0]); rounds > 0; rounds--) {
        memset(held, 0, sizeof held);
        EACH_SEAT {
            if (fscanf(from[s], "%ld", &bet[s]) != 1) bet[s] = 0;
            seated[s] = bet[s] > 0 && bet[s] <= purse[s];
        }
        int up = take(8);
        EACH_SEAT {
            int first = take(s), second = take(s);
            dprintf(to[s], "%c%c,%c%c|%c%c\n", NAME(first), NAME(second), NAME(up));
            while (worth(s) <= 21) {
                if (fscanf(from[s], "%15s", word) != 1) word[0] = 0;
                if (strcmp(word, "HIT")) {
                    seated[s] = !strcmp(word, "STAND");
                    break;
                }
                int card = take(s);
                dprintf(to[s], "%c%c\n", NAME(card));
            }
        }
        while (worth(8) < 17) take(8);
        if (left < 52) {
            refill(atoi(arg[1]));
            EACH_SEAT kill(pids[s], SIGUSR1);
        }
        EACH_SEAT {
            int mine = strength(s), lead = mine ? mine - strength(8) : -1;
            if (lead > 0) purse[s] += mine == 22 ? bet[s] * 3 / 2 : bet[s];
            if (lead < 0) purse[s] -= bet[s];
            dprintf(to[s], "%s\n", !mine ? "BUST" : lead > 0 ? "WIN" : lead ? "LOSS" : "TIE");
            for (int i = 0; i < held[8]; i++)
                dprintf(to[s], "%c%c%c", NAME(hand[8][i]), i + 1 < held[8] ? ',' : '\n');
            seated[s] = purse[s] > 0;
        }
    }
    for (int s = 0; s < seats; s++) printf("player %d: %ld\n", s + 1, purse[s]);
    return 0;
}
