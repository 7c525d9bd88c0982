/* Calls a C strategy's callbacks as the prompted protocol's lines ask. See game/callbacks.py.
 *
 * It is linked with the strategy, whose globals may be called anything. So all that it defines is
 * static or weak, and it calls nothing with an everyday name: readv and not read, killpg and not
 * raise.
 */
#undef main
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "card.h"

#define WEAK __attribute__((weak))
#define NAME_SIZE 7
#define MOST_CARDS 64 /* in one line */
#define UNSET INT_MIN

int play4_bet_init(int);
int play4_hit_or_stand(const struct CARD[], int, const struct CARD[], int);
void play4_shuffle(void);
void play4_deal_one_card(const struct CARD);

WEAK char play4_name[NAME_SIZE] = "";

/* The course's dealer defines these. Its versions have three names for the number of rounds.
 * A strategy may write to them, which changes nothing in the game.
 */
WEAK int step_display = 0, Nhand = UNSET, Nhands = UNSET, Nplays = UNSET;

/* These call no other weak function, since a strategy may have its own with another meaning. */
static int points(struct CARD card) {
    return card.value == NONE ? 0 : card.value < TEN ? card.value + 1 : 10;
}

static int has_ace(const struct CARD cards[], int n) {
    while (n > 0)
        if (cards[--n].value == ACE) return 1;
    return 0;
}

static int total(const struct CARD cards[], int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += points(cards[i]);
    return sum < 12 && has_ace(cards, n) ? sum + 10 : sum;
}

WEAK int card_point_soft(const struct CARD card) { return points(card); }
WEAK int card_point_hard(const struct CARD card) { return card.value == ACE ? 11 : points(card); }
WEAK int sum_cards(const struct CARD cards[], int n) { return total(cards, n); }
WEAK int with_ace(const struct CARD cards[], int n) { return has_ace(cards, n); }
WEAK int is_blackjack(const struct CARD cards[], int n) { return n == 2 && total(cards, n) == 21; }

/* Constants, so that a strategy that overruns an array cannot change them. */
enum { FROM_DEALER = 60, TO_DEALER };

static const char *volatile running = "";

static void tell_dealer(const char *first, const char *second) {
    struct iovec parts[] = {{(char *)first, strlen(first)}, {(char *)second, strlen(second)}};
    if (writev(TO_DEALER, parts, 2) < 0) _exit(0);
}

static void say_where(void) {
    if (*running) tell_dealer("!", running);
    running = "";
    fflush(stdout);
}

static void on_crash(int number) {
    say_where();
    killpg(getpid(), number); /* its action is the default again */
}

static void on_late(int number) {
    sigset_t all;
    (void)number;
    say_where();
    sigfillset(&all);
    sigdelset(&all, SIGINT);
    for (;;) sigsuspend(&all);
}

static void watch_callbacks(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXFSZ};
    static char room[1 << 17]; /* endless recursion leaves no stack for a handler */
    stack_t spare = {.ss_sp = room, .ss_size = sizeof room};
    struct sigaction crash = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    struct sigaction late = {.sa_handler = on_late};
    sigaltstack(&spare, NULL);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &crash, NULL);
    sigaction(SIGUSR1, &late, NULL);
    atexit(say_where);
}

/* The strategy gets an empty stdin, and its stdout goes where its stderr does. */
static int take_channel(void) {
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    return dup2(0, FROM_DEALER) >= 0 && dup2(1, TO_DEALER) >= 0 && dup2(2, 1) >= 0 &&
           fcntl(FROM_DEALER, F_SETFD, FD_CLOEXEC) >= 0 &&
           fcntl(TO_DEALER, F_SETFD, FD_CLOEXEC) >= 0 && freopen("/dev/null", "r", stdin);
}

static void answer(int number) {
    static int named;
    char line[32];
    int size = snprintf(line, sizeof line, "%d", number);
    if (!named) {
        named = 1;
        line[size++] = ' ';
        for (int i = 0; i < NAME_SIZE && play4_name[i]; i++)
            line[size++] = play4_name[i] == '\n' ? ' ' : play4_name[i];
        line[size] = '\0';
    }
    fflush(stdout);
    tell_dealer(line, "\n");
}

static int place_in(const char *letters, char letter) {
    int place = 0;
    while (letters[place] && letters[place] != letter) place++;
    return place;
}

/* Reads "9D,3C" and the next character. Adds a face-down card, in case a strategy reads too far. */
static int parse_cards(const char **text, struct CARD cards[MOST_CARDS]) {
    int n = 0;
    do {
        cards[n].value = place_in("A23456789TJQK", (*text)[0]);
        cards[n].suit = place_in("SHDC", (*text)[1]);
        *text += 3;
    } while (++n < MOST_CARDS - 1 && (*text)[-1] == ',');
    cards[n] = (struct CARD){DOWN, NONE};
    return n;
}

static void answer_move(int move) {
    static const char *const words[] = {"STAND", "HIT", "DOUBLE", "SURRENDER"};
    fflush(stdout);
    if (0 <= move && move <= 3) tell_dealer(words[move], "\n");
    else answer(move);
}

/* Returns what follows the word, if the line begins with it. */
static const char *after(const char *word, const char *line) {
    size_t size = strlen(word);
    return strncmp(line, word, size) ? NULL : line + size;
}

static void obey(const char *line) {
    struct CARD cards[MOST_CARDS], dealer[MOST_CARDS];
    const char *rest;
    if ((rest = after("seen ", line))) {
        int n = parse_cards(&rest, cards);
        running = "play4_deal_one_card";
        for (int i = 0; i < n; i++) play4_deal_one_card(cards[i]);
    } else if ((rest = after("bet ", line))) {
        long long chips = strtoll(rest, NULL, 10);
        running = "play4_bet_init";
        answer(play4_bet_init(chips > INT_MAX ? INT_MAX : (int)chips));
    } else if ((rest = after("move ", line))) {
        int n = parse_cards(&rest, cards), m = parse_cards(&rest, dealer);
        running = "play4_hit_or_stand";
        answer_move(play4_hit_or_stand(cards, n, dealer, m));
    } else if (after("insure ", line)) {
        tell_dealer("NO", "\n");
    } else if (after("shuffle", line)) {
        running = "play4_shuffle";
        play4_shuffle();
    }
    running = "";
}

/* A variable that the strategy defines itself is left alone: it may be const, or not an int. */
static void set_game_length(int rounds) {
    if (Nhand == UNSET) Nhand = rounds;
    if (Nhands == UNSET) Nhands = rounds;
    if (Nplays == UNSET) Nplays = rounds;
}

/* The arguments are num_players, num_rounds, num_decks and chips. */
int main(int argc, char **argv) {
    char input[4096];
    size_t held = 0;
    if (!take_channel()) return 1;
    set_game_length(argc > 2 ? (int)strtoll(argv[2], NULL, 10) : 0);
    watch_callbacks();
    for (;;) {
        struct iovec room = {input + held, sizeof input - held};
        ssize_t got = readv(FROM_DEALER, &room, 1);
        if (got <= 0) return 0;
        char *line = input, *last = input + held + got, *end;
        for (; (end = memchr(line, '\n', last - line)); line = end + 1) {
            *end = '\0';
            obey(line);
        }
        held = last - line;
        memmove(input, line, held);
    }
}
