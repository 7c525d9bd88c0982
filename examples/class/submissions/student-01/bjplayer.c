/* Plays the usual chart for a flat bet of 2. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static char line[128];

static void next_line(void) {
    fflush(stdout);
    if (fgets(line, sizeof line, stdin) == NULL) exit(0);
}

static int value(char rank) { return rank == 'A' ? 11 : rank <= '9' ? rank - '0' : 10; }

static int stands_from(int soft, int up) {
    if (soft) return up >= 9 ? 19 : 18;
    return up >= 7 ? 17 : up >= 4 ? 12 : 13;
}

int main(int argc, char **argv) {
    long chips = argc == 5 ? atol(argv[4]) : 0;
    signal(SIGUSR1, SIG_IGN);
    while (chips > 0) {
        long bet = chips < 2 ? chips : 2;
        printf("%ld\n", bet);
        next_line();
        int sum = value(line[0]) + value(line[3]), up = value(line[6]);
        int elevens = (line[0] == 'A') + (line[3] == 'A'), natural = sum == 21;
        for (;;) {
            for (; sum > 21 && elevens; elevens--) sum -= 10;
            if (sum >= stands_from(elevens, up)) break;
            puts("HIT");
            next_line();
            sum += value(line[0]);
            elevens += line[0] == 'A';
        }
        if (sum <= 21) puts("STAND");
        next_line();
        if (line[0] == 'W') chips += natural ? bet * 3 / 2 : bet;
        else if (line[0] != 'T') chips -= bet;
        next_line();
    }
    return 0;
}
