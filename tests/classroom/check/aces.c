/* A player with one of the usual mistakes about aces: aces BUG HARD SOFT, and the four arguments.
   It hits below HARD, or below SOFT while it thinks that an ace counts 11. */
#define _XOPEN_SOURCE 700

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char line[128], *bug;
static int total, soft, cards, drops;

static int has(const char *name) { return !strcmp(bug, name); }

static void hear(void) {
    if (!fgets(line, sizeof line, stdin)) exit(0);
}

static int may_drop(int is_ace) {
    if (has("always-11")) return 0;
    if (has("always-11-and-stands-on-22")) return 0;
    if (has("one-drop")) return !drops;
    if (has("drops-at-the-deal")) return cards <= 2;
    if (has("drops-when-drawn")) return is_ace;
    if (has("pair-is-22")) return cards > 2;
    return 1;
}

static void take(char rank) {
    int is_ace = rank == 'A', is_drawn = ++cards > 2;
    int is_low = has("always-1") || (has("drawn-is-1") && is_drawn) || (has("low-from-10") && total >= 10);
    int is_forgotten = (has("forgets-drawn") && is_drawn) || (has("forgets-second") && cards == 2);
    total += !is_ace ? (rank <= '9' ? rank - '0' : 10) : is_low ? 1 : 11;
    soft += is_ace && !is_low && !is_forgotten;
    if (has("soft-is-a-flag") && soft) soft = 1;
    int most = has("drops-at-21") && is_drawn ? 20 : has("keeps-22") ? 22 : 21;
    if (total > most && soft && may_drop(is_ace)) {
        int dropped = has("drops-all") ? soft : 1;
        total -= 10 * dropped;
        drops++;
        if (!(has("drops-twice") && is_drawn)) soft -= dropped;
    }
}

int main(int argc, char **argv) {
    if (argc != 8) return 2;
    bug = argv[1];
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGUSR1, SIG_IGN);
    for (long chips = atol(argv[7]); chips > 0;) {
        long bet = chips < 10 ? chips : 10;
        printf("%ld\n", bet);
        hear();
        total = cards = drops = 0;
        if (!has("aces-stay-counted")) soft = 0;
        take(line[0]);
        take(line[3]);
        int is_natural = (line[0] == 'A') != (line[3] == 'A') && strpbrk(strtok(line, "|"), "TJQK");
        while (total < atoi(argv[soft ? 3 : 2])) {
            puts("HIT");
            hear();
            take(line[0]);
        }
        if (total <= 21 || (has("always-11-and-stands-on-22") && cards == 2)) puts("STAND");
        hear();
        chips += line[0] == 'W' ? (is_natural ? bet * 3 / 2 : bet) : line[0] == 'T' ? 0 : -bet;
        hear();
    }
    return 0;
}
