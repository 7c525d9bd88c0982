/* A correct player. Leading arguments of the form +NAME change its strategy or plant a bug. */
#define _XOPEN_SOURCE 700

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char **switches, line[128];
static int switch_count, hard, aces, cards;

static int on(const char *name) {
    for (int i = 0; i < switch_count; i++)
        if (!strcmp(switches[i] + 1, name)) return 1;
    return 0;
}

static void nap(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static void on_shuffle(int number) { (void)number; }

static void leave(void) {
    if (on("says-goodbye")) puts("Goodbye!");
    exit(on("exits-1"));
}

static void hear(void) {
    static char kept[4096];
    if (on("read-is-a-line")) {
        if (read(0, line, sizeof line - 1) <= 0) leave();
    } else if (on("read-is-whole-lines")) {
        if (!*kept) {
            ssize_t size = read(0, kept, sizeof kept - 2);
            if (size <= 0) leave();
            strcpy(kept + size, kept[size - 1] == '\n' ? "" : "\n");
        }
        char *rest = strchr(kept, '\n') + 1;
        memcpy(line, kept, 64);
        memmove(kept, rest, strlen(rest) + 1);
    } else if (on("scanf-newline")) {
        if (scanf("%127s\n", line) != 1) leave();
    } else if (!fgets(line, on("small-buffer") ? 32 : sizeof line, stdin)) {
        if (!on("ignores-eof") && (feof(stdin) || !on("ignores-eintr"))) leave();
    }
}

static void say(const char *answer, int flushes) {
    printf(on("crlf") ? " %s \r\n" : on("no-newline") ? "%s" : "%s\n", answer);
    if (flushes) fflush(stdout);
}

static void take(char rank) {
    cards++;
    aces += rank == 'A';
    hard += rank == 'A' ? 1 : rank <= '9' ? rank - '0' : 10;
}

static int total(void) { return aces && hard <= 11 && !on("aces-are-1") ? hard + 10 : hard; }

static int wants_card(void) {
    if (on("always-hits") || (on("hits-on-21") && total() == 21)) return 1;
    if (on("random")) return total() < 21 && rand() % 2;
    return total() < (on("never-hits") ? 0 : on("hits-to-21") ? 21 : 17);
}

static long long choose_bet(long long chips) {
    if (on("all-in")) return chips;
    if (on("random")) return 1 + rand() % chips;
    if (on("bets-a-tenth")) return chips / 10;
    if (on("bets-1") || on("never-counts")) return 1;
    long long usual = on("bets-10") || on("always-bets-10") ? 10 : 2;
    return chips < usual && !on("always-bets-10") ? chips : usual;
}

static long long play_round(long long bet, long long chips) {
    char text[32];
    snprintf(text, sizeof text, on("float-bet") ? "%lld.0" : on("labels-bet") ? "Bet: %lld" : "%lld", bet);
    if (on("waits-to-be-asked")) hear();
    say(text, !on("bet-unflushed") && !on("no-flush"));
    if (on("answers-ahead")) say("STAND", 1);
    hear();
    hard = aces = cards = 0;
    take(line[0]);
    take(line[3]);
    if (on("dawdles")) nap(700);
    if (on("dozes")) nap(1600);
    if (on("prints-total")) printf("%d\n", total());
    int doubles = on("doubles") && total() > 8 && total() < 12;
    if (doubles) bet = 2 * bet < chips ? 2 * bet : chips;
    while (total() <= 21 && wants_card() && !(doubles && cards > 2)) {
        say(doubles ? "DOUBLE" : "HIT", !on("moves-unflushed"));
        hear();
        take(line[0]);
    }
    int is_due = (total() <= 21 && !doubles) || on("stands-when-bust");
    if (is_due && !on("answers-ahead") && !(total() == 21 && on("silent-on-21")))
        say("STAND", !on("moves-unflushed"));
    hear();
    char result = line[0];
    if (!on("skips-dealers-hand")) hear();
    if (result == 'T' && on("crashes-on-tie")) abort();
    if (result == 'T' && on("overruns-on-tie")) line[sizeof line + cards] = 0;
    if (result == 'T' && on("segfaults-on-tie")) raise(SIGSEGV);
    if (result == 'T') return on("tie-loses") ? -bet : 0;
    if (result == 'B' && on("bust-is-free")) return 0;
    if (result != 'W') return on("never-counts") ? 0 : -bet;
    if (total() < 21 || (cards > 2 && !on("any-21-pays-more"))) return on("win-pays-double") ? 2 * bet : bet;
    return on("natural-even") ? bet : (bet * 3 + on("rounds-up")) / 2;
}

int main(int argc, char **argv) {
    for (switches = ++argv, argc--; argc && **argv == '+'; argv++, argc--) switch_count++;
    struct sigaction action = {.sa_handler = on_shuffle};
    action.sa_flags = on("ignores-eintr") ? 0 : SA_RESTART | (on("handler-resets") ? SA_RESETHAND : 0);
    if (!on("no-handler")) sigaction(SIGUSR1, &action, NULL);
    if (on("slow-start")) nap(150);
    if (on("reads-arguments") && scanf("%*d") == EOF) leave();
    if (on("banner")) puts("Welcome to my player");
    long long chips = atoll(argv[3]), rounds = atoll(argv[1]) - on("one-round-short");
    for (long long round = 0; chips > 0; round++) {
        if (round == rounds && (on("counts-rounds") || on("one-round-short"))) break;
        chips += play_round(choose_bet(chips), chips);
    }
    leave();
}
