/* Always stands. It works in a terminal, where stdout is flushed at each newline. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char cards[64], result[64], dealer[64];
    int chips = atoi(argv[argc - 1]);
    signal(SIGUSR1, SIG_IGN);
    while (chips > 0) {
        printf("1\n");
        if (scanf("%63s", cards) != 1) break;
        printf("STAND\n");
        if (scanf("%63s %63s", result, dealer) != 2) break;
        chips += (result[0] == 'W') - (result[0] == 'L');
    }
    return 0;
}
