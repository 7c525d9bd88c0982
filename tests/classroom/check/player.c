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

/* The switches +any-time, +two-cards, +9-11, +10-11, +late and +early tell it the rules. */
static int wants(int by_chart) { return on("greedy") || (on("random") ? rand() % 3 == 0 : by_chart); }

static int wants_double(long long bet, long long chips) {
    int least = on("9-11") ? 9 : on("10-11") ? 10 : on("two-cards") ? 2 : 99;
    int fits = total() >= least && (least == 2 || total() < 12) && (cards == 2 || on("doubles-late"));
    int allowed = on("any-time") || (fits && (chips >= 2 * bet || on("doubles-on-credit")));
    return allowed && total() < 21 && wants(total() > 8 && total() < 12);
}

static int wants_surrender(char up) {
    int allowed = on("early") || (on("late") && (cards == 2 || on("surrenders-late")));
    return allowed && total() < 21 && wants(total() == 16 && strchr("9TJQKA", up));
}

static long long natural_pay(long long bet) {
    const char *odds = getenv("BJ_NATURAL_PAYS");
    if (!odds || on("always-3-to-2")) return (bet * 3 + on("rounds-up")) / 2;
    return bet * (odds[0] - '0') / (odds[2] - '0');
}

static long long within_limits(long long bet, long long chips) {
    const char *least = getenv("BJ_MIN_BET"), *most = getenv("BJ_MAX_BET");
    if (!on("reads-limits")) return bet;
    if (least && chips < atoll(least)) leave();
    return least && bet < atoll(least) ? atoll(least) : most && bet > atoll(most) ? atoll(most) : bet;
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
    char up = line[6];
    int doubles = 0, surrenders = 0;
    while (total() <= 21 && !doubles && !surrenders) {
        if ((doubles = wants_double(bet, chips))) say("DOUBLE", 1);
        else if ((surrenders = wants_surrender(up))) say("SURRENDER", 1);
        else if (wants_card()) say("HIT", !on("moves-unflushed"));
        else break;
        if (surrenders && !on("card-after-surrender")) break;
        hear();
        take(line[0]);
    }
    if (doubles && !on("double-is-single")) bet = 2 * bet < chips || on("double-is-twice") ? 2 * bet : chips;
    int is_due = (total() <= 21 && !surrenders && (!doubles || on("stands-after-double"))) || on("stands-when-bust");
    if (is_due && !on("answers-ahead") && !(total() == 21 && on("silent-on-21")))
        say("STAND", !on("moves-unflushed"));
    hear();
    char result = line[0];
    if (!on("skips-dealers-hand")) hear();
    int is_too_late = on("late") && !on("never-too-late") && strlen(line) == 6 &&
                      (line[0] == 'A' ? strchr("TJQK", line[3]) != NULL : line[3] == 'A' && line[0] > '9');
    if (surrenders && !is_too_late) return (bet + on("half-rounds-up")) / 2 - bet;
    if (result == 'T' && on("crashes-on-tie")) abort();
    if (result == 'T' && on("overruns-on-tie")) line[sizeof line + cards] = 0;
    if (result == 'T' && on("segfaults-on-tie")) raise(SIGSEGV);
    if (result == 'T') return on("tie-loses") ? -bet : 0;
    if (result == 'B' && on("bust-is-free")) return 0;
    if (result != 'W') return on("never-counts") ? 0 : -bet;
    if (total() < 21 || (cards > 2 && !on("any-21-pays-more"))) return on("win-pays-double") ? 2 * bet : bet;
    return on("natural-even") ? bet : natural_pay(bet);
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
        chips += play_round(within_limits(choose_bet(chips), chips), chips);
    }
    leave();
}
