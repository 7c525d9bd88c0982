/* Always stands. This second version flushes each answer. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char cards[64], result[64], dealer[64];
    int chips = atoi(argv[argc - 1]);
    signal(SIGUSR1, SIG_IGN);
    while (chips > 0) {
        printf("1\n");
        fflush(stdout);
        if (scanf("%63s", cards) != 1) break;
        printf("STAND\n");
        fflush(stdout);
        if (scanf("%63s %63s", result, dealer) != 2) break;
        chips += (result[0] == 'W') - (result[0] == 'L');
    }
    return 0;
}
