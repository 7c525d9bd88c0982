/* A correct player of the prompted protocol. Leading arguments of the form +NAME change its
   strategy or plant a bug. */
#define _XOPEN_SOURCE 700

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **switches, line[1024], kind[1024], first[1024], second[1024], rest[1024];
static int switch_count, shuffles, moves_made, has_split;
static long long least = 1, most, chips;

static int on(const char *name) {
    for (int i = 0; i < switch_count; i++)
        if (!strcmp(switches[i] + 1, name)) return 1;
    return 0;
}

static int is(const char *word) { return !strcmp(kind, word); }

static void say(const char *answer) {
    puts(answer);
    if (!on("no-flush") && !(on("moves-unflushed") && is("move"))) fflush(stdout);
}

static int hear(void) {
    if (on("read-is-a-line")) {
        memset(line, 0, sizeof line);
        if (read(0, line, sizeof line - 1) <= 0) exit(0);
    } else if (on("read-is-whole-lines")) {
        static char kept[4096];
        if (!*kept) {
            ssize_t size = read(0, kept, sizeof kept - 2);
            if (size <= 0) exit(0);
            strcpy(kept + size, kept[size - 1] == '\n' ? "" : "\n");
        }
        char *end = strchr(kept, '\n');
        *end = 0;
        strcpy(line, kept);
        memmove(kept, end + 1, strlen(end + 1) + 1);
    } else if (on("scanf-newline") ? scanf("%1023[^\n]\n", line) != 1 : !fgets(line, sizeof line, stdin)) {
        exit(on("fails-at-eof") || (on("fails-when-broke") && !chips));
    }
    *kind = *first = *second = *rest = 0;
    return sscanf(line, "%s %s %s %s", kind, first, second, rest);
}

static void bet(void) {
    if (!on("chips-from-result") || !moves_made) chips = atoll(first);
    long long wanted = on("greedy") ? chips / 4 : on("all-in") ? chips : on("random") ? rand() % chips : 2;
    if (wanted < least) wanted = least;
    if (most && wanted > most) wanted = most;
    if (wanted > chips && !on("always-bets-2")) wanted = chips;
    if (wanted < 2 && on("always-bets-2")) wanted = 2;
    char text[32];
    snprintf(text, sizeof text, "%lld", wanted);
    say(text);
    has_split = 0;
}

static const char *move(void) {
    int total = 0, aces = 0, cards = 0;
    for (const char *card = first; card == first || card[-1] == ','; card += 3, cards++) {
        aces += *card == 'A';
        total += *card == 'A' ? 1 : *card <= '9' ? *card - '0' : 10;
    }
    if (aces && total <= 11) total += 10;
    if (on("cautious")) return "STAND";
    if (on("greedy")) return strrchr(second, ',') + 1;
    if (on("random")) {
        const char *chosen = strtok(second, ","), *next;
        for (int count = 2; (next = strtok(NULL, ",")); count++) chosen = rand() % count ? chosen : next;
        return chosen;
    }
    int has_eights = cards == 2 && *first == '8' && first[3] == '8';
    if (strstr(second, "SPLIT") && strchr("A789", *first) && !(on("hits-split-aces") && has_split)) return "SPLIT";
    if (has_eights && !has_split && on("splits-on-credit")) return "SPLIT";
    int may_double = strstr(second, "DOUBLE") || (cards > 2 && on("doubles-late"));
    if (may_double && (total == 10 || total == 11)) return "DOUBLE";
    if (strstr(second, "SURRENDER") && total == 16) return "SURRENDER";
    return total < 17 && (strstr(second, "HIT") || on("hits-split-aces")) ? "HIT" : on("lower-case") ? "stand" : "STAND";
}

/* Whether a wrong idea of the rules makes it wait for a move line, after this result. */
static int expects_a_move(const char *seen, const char *said, int asked) {
    int is_natural = !asked && is("result") && !strcmp(first, "WIN");
    return (on("waits-on-natural") && is_natural) || (on("waits-after-peek") && !asked && !is_natural) ||
           (on("waits-after-double") && !strcmp(said, "DOUBLE") && !has_split) ||
           (on("waits-on-split-aces") && !strcmp(said, "SPLIT") && *seen == 'A');
}

int main(int argc, char **argv) {
    char hand[1024] = "", said[16] = "";
    int asked = 0, waits = 0;
    for (switches = ++argv, argc--; argc && **argv == '+'; argv++, argc--) switch_count++;
    for (;;) {
        int words = hear();
        if (on("short-buffer") && strlen(line) > 255) abort();
        if (on("short-seen") && is("seen") && strlen(first) > 24) abort();
        if (on("counts-words") && is("bet") && words != 2) abort();
        if (is("rules")) {
            const char *key;
            if (!on("ignores-limits") && (key = strstr(line, "\"min_bet\": "))) least = atoll(key + 11);
            if (!on("ignores-limits") && (key = strstr(line, "\"max_bet\": "))) most = atoll(key + 11);
        } else if (is("bet") && !waits) {
            bet();
            asked = *said = 0;
        } else if (is("insure") && !on("ignores-insure")) {
            say(on("insures-with-a-move") ? "STAND" : on("cautious") || rand() % 2 ? "NO" : "YES");
        } else if (is("move")) {
            strcpy(hand, first);
            strcpy(said, move());
            say(said);
            has_split |= !strcmp(said, "SPLIT");
            asked = moves_made = 1;
        } else if (is("result")) {
            waits = expects_a_move(hand, said, asked);
            chips = atoll(on("chips-from-result") ? strpbrk(line + 7, " ,") : second);
            if (on("crashes-on-tie") && !strcmp(first, "TIE")) abort();
        } else if (is("seen")) {
            if (on("answers-seen")) say("STAND");
        } else if (is("shuffle")) {
            if (on("one-shuffle") && shuffles++) abort();
        } else if (on("leaves-at-unknown")) {
            return 0;
        }
        if (on("answers-all") && !is("bet") && !is("insure") && !is("move")) say("STAND");
        if (on("searches-line") && !is("bet") && strstr(line, "bet")) say("1");
        if (on("crashes-on-result") && is("result")) abort();
    }
}
