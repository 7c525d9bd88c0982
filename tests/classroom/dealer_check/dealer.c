/* A dealer that shares no code with ours, as a student might write it.
 *
 * Leading arguments of the form +NAME switch on a legal variation or a planted bug.
 */
#define _XOPEN_SOURCE 700

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct { int cards[24], size; } Hand;
typedef struct { pid_t pid; FILE *to, *from; long long chips, bet; Hand hand; int playing; } Seat;

static char **switches;
static int switch_count, shoe[8 * 52], shoe_size, dealt, seat_count;
static uint64_t state, seed;
static Seat seats[16];

static int on(const char *name) {
    for (int i = 0; i < switch_count; i++)
        if (!strcmp(switches[i] + 1, name)) return 1;
    return 0;
}

static void refuse(const char *why) {
    if (!on("refuses-silently")) fprintf(stderr, "dealer: %s\n", why);
    exit(on("status-1") ? 1 : 2);
}

static unsigned long long number(const char *text, unsigned long long low, unsigned long long high) {
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (errno || *end || end == text || *text == '-' || value < low || value > high)
        refuse("bad number");
    return value;
}

static void shuffle(void) {
    if (on("same-order")) state = seed;
    for (int i = 0; i < shoe_size; i++) shoe[i] = i % 52;
    for (int i = shoe_size - 1; i > 0; i--) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        int j = (state >> 33) % (i + 1), card = shoe[i];
        shoe[i] = shoe[j];
        shoe[j] = card;
    }
    dealt = 0;
}

static int draw(Hand *hand) {
    int card = on("endless-shoe") ? (dealt++, rand() % 52) : shoe[dealt++];
    return hand->cards[hand->size++] = card;
}

static int hard(const Hand *hand) {
    int sum = 0;
    for (int i = 0; i < hand->size; i++) sum += hand->cards[i] % 13 < 9 ? hand->cards[i] % 13 + 1 : 10;
    return sum;
}

static int total(const Hand *hand) {
    for (int i = 0; i < hand->size; i++)
        if (hand->cards[i] % 13 == 0 && hard(hand) < 12) return hard(hand) + 10;
    return hard(hand);
}

static int natural(const Hand *hand) { return hand->size == 2 && total(hand) == 21; }

static void put(Seat *seat, int card, char after) {
    if (card % 13 == 9 && on("writes-10")) fputs("10", seat->to);
    else fputc("A23456789TJQK"[card % 13], seat->to);
    fprintf(seat->to, "%c%c", "CDHS"[card / 13], after);
    if (after == '\n' && !on("no-flush")) fflush(seat->to);
}

static void announce(void) {
    for (int i = 0; i < (on("signals-first-seat") ? 1 : seat_count); i++)
        if (seats[i].playing && !on("no-signal")) kill(seats[i].pid, SIGUSR1);
}

static void start(Seat *seat, char *path, char **numbers) {
    int to[2], from[2];
    char count[16];
    snprintf(count, sizeof count, "%d", seat_count);
    if (pipe(to) || pipe(from)) exit(3);
    if (!on("leaks-pipes")) {
        fcntl(to[1], F_SETFD, FD_CLOEXEC);
        fcntl(from[0], F_SETFD, FD_CLOEXEC);
    }
    if (!(seat->pid = fork())) {
        dup2(to[0], 0);
        dup2(from[1], 1);
        close(to[0]);
        close(from[1]);
        int swap = on("swaps-arguments");
        execl(path, path, count, numbers[swap], numbers[!swap], numbers[2], (char *)NULL);
        _exit(127);
    }
    close(to[0]);
    close(from[1]);
    seat->to = fdopen(to[1], "w");
    seat->from = fdopen(from[0], "r");
    seat->playing = 1;
}

static void drop(Seat *seat) {
    if (on("quits-at-a-death")) exit(1);
    seat->playing = 0;
    seat->chips -= on("dropped-loses-all") ? seat->chips : seat->bet;
    kill(seat->pid, SIGKILL);
}

static void take_bet(Seat *seat) {
    char line[64];
    seat->bet = 0;
    long long bet = fgets(line, sizeof line, seat->from) ? atoll(line) : 0;
    if (bet < 1 || (bet > seat->chips - on("refuses-all-in") && !on("allows-overbets"))) drop(seat);
    else seat->bet = bet;
}

static void take_moves(Seat *seat, int up) {
    char line[64];
    put(seat, seat->hand.cards[0], ',');
    put(seat, seat->hand.cards[1], '|');
    put(seat, up, '\n');
    while (total(&seat->hand) <= (on("skips-21") ? 20 : 21)) {
        if (!fgets(line, sizeof line, seat->from)) line[0] = 0;
        if (!strcmp(line, "STAND\n")) return;
        if (strcmp(line, "HIT\n")) {
            drop(seat);
            return;
        }
        put(seat, draw(&seat->hand), '\n');
    }
}

static int strength(const Hand *hand) {
    return total(hand) > 21 ? 0 : total(hand) + (natural(hand) && !on("natural-is-21"));
}

static void settle(Seat *seat, const Hand *house) {
    int own = strength(&seat->hand), lead = own - strength(house);
    long long bet = seat->bet, prize = bet;
    if (natural(&seat->hand)) prize = on("natural-even") ? bet : (bet * 3 + on("rounds-up")) / 2;
    if (!lead && own && on("ties-lose")) lead = -1;
    seat->chips += !own || lead < 0 ? -bet : lead > 0 ? prize : 0;
    fputs(!own ? "BUST\n" : lead < 0 ? "LOSS\n" : lead > 0 ? "WIN\n" : "TIE\n", seat->to);
    if (on("two-writes")) fflush(seat->to);
    for (int i = 0; i < house->size; i++)
        put(seat, house->cards[i < 2 && on("hole-first") ? !i : i], i + 1 < house->size ? ',' : '\n');
    seat->playing = seat->chips > 0;
    if (!seat->playing && on("stops-at-broke"))
        for (int i = 0; i < seat_count; i++) seats[i].playing = 0;
}

static int is_low(void) { return shoe_size - dealt < (on("shuffles-at-52") ? 53 : 52); }

static void play_round(int is_first, int is_last) {
    Hand house = {{0}, 0};
    Seat *seat, *end = seats + seat_count;
    for (seat = seats; seat < end; seat++)
        if (seat->playing) take_bet(seat);
    if (is_first && on("announces-first")) announce();
    if (is_low()) {
        shuffle();
        if (on("signal-after-bets")) announce();
    }
    for (seat = seats; seat < end; seat++) seat->hand.size = 0;
    for (int turn = 0; turn < 2; turn++) {
        if (on("house-first")) draw(&house);
        for (seat = seats; seat < end; seat++)
            if (seat->playing) draw(&seat->hand);
        if (!on("house-first")) draw(&house);
    }
    int anyone_stands = 0;
    for (seat = seats; seat < end; seat++) {
        if (seat->playing) take_moves(seat, house.cards[0]);
        anyone_stands |= total(&seat->hand) <= 21;
    }
    while ((total(&house) < 17 && (anyone_stands || !on("rests-when-all-bust"))) ||
           (on("hits-soft-17") && total(&house) == 17 && hard(&house) == 7))
        draw(&house);
    int tells = on("signals-always") || (is_low() && !is_last && !on("signal-after-bets"));
    if (tells && !on("signal-after-results")) announce();
    for (seat = seats; seat < end; seat++)
        if (seat->playing) settle(seat, &house);
    if (tells && on("signal-after-results")) announce();
}

static void dismiss(Seat *seat) {
    struct timespec tick = {0, 10000000};
    if (on("kills-at-once")) kill(seat->pid, SIGKILL);
    if (on("terminates")) kill(seat->pid, SIGTERM);
    fclose(seat->to);
    if (on("never-waits")) return;
    for (int ticks = 0; ticks < 50 && !on("never-kills") && !on("leaks-pipes"); ticks++) {
        if (waitpid(seat->pid, NULL, WNOHANG)) return;
        nanosleep(&tick, NULL);
    }
    if (!on("never-kills") && !on("leaks-pipes")) kill(seat->pid, SIGKILL);
    waitpid(seat->pid, NULL, 0);
}

int main(int argc, char **argv) {
    for (switches = ++argv, argc--; argc && **argv == '+'; argv++, argc--) switch_count++;
    seed = on("fixed-default") ? 1 : time(NULL) + (on("clock-seed") ? 0 : getpid() * 65537u);
    if (argc > 1 && !strcmp(*argv, "-s") && !on("no-seed-option")) {
        uint64_t given = number(argv[1], 0, on("small-seeds") ? INT32_MAX : UINT64_MAX);
        if (!on("ignores-seed")) seed = given;
        argv += 2;
        argc -= 2;
    }
    seat_count = argc - 3;
    if (seat_count < 1 || seat_count > (on("four-seats") ? 4 : 8)) refuse("1 to 8 players");
    long long rounds = number(argv[0], 1, INT32_MAX), chips = number(argv[2], 1, INT32_MAX);
    shoe_size = 52 * number(argv[1], on("allows-one-deck") ? 1 : 2, 8);
    for (int i = 0; i < seat_count; i++)
        if (access(argv[3 + i], X_OK)) refuse("no such player");
    if (!on("sigpipe")) signal(SIGPIPE, SIG_IGN);
    if (on("leaves-helper") && !fork()) execlp("sleep", "sleep", "60", (char *)NULL);
    for (int i = 0; i < seat_count; i++) {
        start(&seats[i], argv[3 + i], argv);
        seats[i].chips = chips;
    }
    state = seed;
    shuffle();
    if (on("signals-soon")) nanosleep(&(struct timespec){0, 8000000}, NULL);
    if (on("signals-at-spawn") || on("signals-soon")) announce();
    for (long long round = 1 + on("one-round-short"); round <= rounds; round++)
        play_round(round == 1, round == rounds);
    for (int i = 0; i < seat_count; i++) dismiss(&seats[i]);

    puts(on("wrong-heading") ? "Results:" : "Game outcome:");
    for (int i = 0; i < seat_count; i++) {
        if (!seats[i].chips && !on("never-broke")) printf("Player %d is broke!\n", i + 1);
        else printf("Player %d finished the game with %lld chips\n", i + 1, seats[i].chips);
    }
    return on("exits-1");
}
