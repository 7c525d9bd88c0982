/* Catches SIGUSR1 without SA_RESTART, and mistakes the interrupted read for end of file. */
#define _XOPEN_SOURCE 700

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char line[128];

static void on_shuffle(int number) { (void)number; }

static void hear(void) {
    if (!fgets(line, sizeof line, stdin)) exit(0);
}

int main(int argc, char **argv) {
    struct sigaction action;
    memset(&action, 0, sizeof action); /* the bug: sa_flags should be SA_RESTART */
    action.sa_handler = on_shuffle;
    sigaction(SIGUSR1, &action, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (long long chips = argc == 5 ? atoll(argv[4]) : 0; chips > 0;) {
        puts("1");
        hear(); /* it stands on any two cards */
        puts("STAND");
        hear();
        chips += (line[0] == 'W') - (line[0] == 'L'); /* on a bet of 1, a natural pays 1 too */
        hear();
    }
    return 0;
}
