/* logging_player.py in C, which starts ten times sooner. That file describes the arguments, the
 * quirks and the log, and is used on a host with no compiler. A test holds the two to the same log.
 */
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUIRK_ROUND = 3, LONGEST = 200 };
static const char DEAL[] = "its cards", CARD[] = "a card", RESULT[] = "the result",
                  DEALERS_HAND[] = "the dealer's hand", RANKS[] = "A23456789TJQK";

static char events[8192], unread[8192], line[4 * LONGEST + 1];
static size_t token_size, events_size, unread_size;
static const char *quirk;
static int log_fd, looks_at_21 = 3;
static volatile sig_atomic_t ticks_to_stay;

static void note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    events[events_size++] = '\t';
    events_size += vsprintf(events + events_size, format, values);
    va_end(values);
}

static void flush(void) {
    events[events_size++] = '\n';
    if (events_size > token_size + 1 && write(log_fd, events, events_size) < 0)
        _exit(1);
    events_size = token_size;
}

/* Put text in `line`, with each unusual byte as an escape. */
static char *printable(const char *text, size_t size, size_t most) {
    char *end = line;
    for (size_t at = 0; at < size && at < most; at++) {
        unsigned char byte = text[at];
        if (byte == '\r' || byte == '\t' || byte == '\\')
            end += sprintf(end, "\\%c", byte == '\r' ? 'r' : byte == '\t' ? 't' : byte);
        else if (byte < ' ' || byte > '~')
            end += sprintf(end, "\\x%02x", byte);
        else
            *end++ = byte;
    }
    *end = 0;
    return line;
}

static void say(const char *answer) {
    char text[32];
    flush();
    if (write(1, text, sprintf(text, "%s\n", answer)) < 0)
        return;
}

static void die_after(const char *answer) {
    if (*answer)
        note("> %s", answer);
    note("# dies");
    *answer ? say(answer) : flush();
    kill(getpid(), SIGKILL);
}

static void leave(void) {
    flush();
    for (int ticks = 0; ticks < ticks_to_stay; ticks++)
        poll(NULL, 0, 10);
    note("# exited");
    flush();
    _exit(0);
}

static void note_signal(void) {
    sigset_t set;
    int number;
    sigpending(&set);
    if (sigismember(&set, SIGUSR1)) {
        sigemptyset(&set), sigaddset(&set, SIGUSR1), sigwait(&set, &number);
        note("S ");
    }
}

static int is_card(const char *at) {
    return at[0] && strchr(RANKS, at[0]) && at[1] && strchr("CDHS", at[1]);
}

static int fits(const char *at, const char *expected) {
    if (expected == RESULT)
        return !(strcmp(at, "WIN") && strcmp(at, "LOSS") && strcmp(at, "TIE") && strcmp(at, "BUST"));
    if (expected == DEAL)
        return is_card(at) && at[2] == ',' && is_card(at + 3) && at[5] == '|' && fits(at + 6, CARD);
    return is_card(at) && (!at[2] || (expected != CARD && at[2] == ',' && fits(at + 3, expected)));
}

static char *hear(const char *expected, const char *after) {
    char *end;
    if (*after)
        note("> %s", after);
    note("? %s", expected);
    if (*after)
        say(after);
    while (!(end = memchr(unread, '\n', unread_size)) && unread_size < 1024) {
        if (unread_size)
            note("~ %s", printable(unread, unread_size, LONGEST));
        flush();
        ssize_t got = read(0, unread + unread_size, 4096);
        if (got <= 0) {
            note_signal();
            note("# end of file");
            leave();
        }
        unread_size += got;
    }
    size_t size = end ? (size_t)(end - unread) : unread_size;
    printable(unread, size, LONGEST);
    unread_size -= size + !!end;
    memmove(unread, unread + size + !!end, unread_size);
    note_signal();
    if (!fits(line, expected)) {
        note("! %s", line);
        leave();
    }
    note("< %s", line);
    return line;
}

static int total(const char *hand) {
    int hard = 0;
    for (size_t at = 0; at < strlen(hand); at += 3) {
        int points = strchr(RANKS, hand[at]) - RANKS + 1;
        hard += points < 10 ? points : 10;
    }
    return strchr(hand, 'A') && hard <= 11 ? hard + 10 : hard;
}

static long long play_round(const char *now, long number, long long chips, int stand_on) {
    static const int bets[] = {1, 2, 3, 5, 7, 10, 1};
    long long bet = !strcmp(quirk, "all-in") || chips < bets[number % 7] ? chips : bets[number % 7];
    int then_dies = !!strstr(now, "-and-dies"), babbles = !!strstr(now, "babbles");
    char answer[32], own[80], up[3], result[5];
    sprintf(answer, "%lld", strstr(now, "overbets") ? chips + 1 : strstr(now, "bets-zero") ? 0 : bet);
    if (!strcmp(now, "dies-before-bet"))
        die_after("");
    if (!strcmp(now, "dies-after-bet"))
        close(0), die_after(answer);
    if (then_dies && !babbles)
        die_after(answer);
    sscanf(hear(DEAL, answer), "%5s|%2s", own, up);
    if (!strcmp(now, "dies-in-hand"))
        die_after("");
    while (total(own) < stand_on && !babbles)
        strcat(strcat(own, ","), hear(CARD, "HIT"));
    if (total(own) == 21 && looks_at_21 && looks_at_21--)
        if (unread_size || poll(&(struct pollfd){0, POLLIN, 0}, 1, 30) > 0)
            note("# not asked");
    const char *move = total(own) > 21 ? "" : babbles ? "MAYBE" : "STAND";
    if (then_dies)
        die_after(move);
    strcpy(result, hear(RESULT, move));
    note("= %lld %s %s %s %s", bet, own, up, result, hear(DEALERS_HAND, ""));
    long long prize = total(own) == 21 && strlen(own) == 5 ? bet * 3 / 2 : bet;
    return result[0] == 'W' ? prize : result[0] == 'T' ? 0 : -bet;
}

static void on_signal(int number) {
    if (number != SIGTERM)
        return;
    if (!strcmp(quirk, "slow-to-leave"))
        ticks_to_stay = 0;
    fcntl(0, F_SETFL, fcntl(0, F_GETFL) | O_NONBLOCK);
}

int main(int argc, char **argv) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct stat status;
    sigset_t blocked;
    unsigned long long token = 0;
    int inherited = 0;
    quirk = argv[6];
    ticks_to_stay = !strcmp(quirk, "slow-to-leave") ? 100 : !strcmp(quirk, "stays") ? 360000 : 0;
    sigemptyset(&blocked), sigaddset(&blocked, SIGUSR1), sigprocmask(SIG_BLOCK, &blocked, NULL);
    sigaction(SIGUSR1, &action, NULL), sigaction(SIGTERM, &action, NULL), signal(SIGPIPE, SIG_IGN);
    for (int fd = 3; fd < 32; fd++)
        inherited |= !fstat(fd, &status) && S_ISFIFO(status.st_mode);
    if (read(open("/dev/urandom", O_RDONLY), &token, 6) < 6 || (log_fd = open(argv[1], O_WRONLY)) < 0)
        return perror("the checking player cannot open its log"), 1;
    events_size = token_size = sprintf(events, "%012llx", token);
    note("P %s %d", argv[2], (int)getpid());
    for (int at = 7; at < argc && at < 15; at++)
        note("A %s", printable(argv[at], strlen(argv[at]), 40));
    if (inherited)
        note("# inherited pipes");
    if (!strcmp(quirk, "slow-to-start")) {
        flush(), poll(NULL, 0, 70), sigpending(&blocked);
        if (sigismember(&blocked, SIGUSR1))
            note("# early signal");
    }
    long long chips = atoll(argv[4]);
    for (long number = 1; number <= atol(argv[3]) + 1 && chips; number++)
        chips += play_round(number == QUIRK_ROUND ? quirk : "", number, chips, atoi(argv[5]));
    leave();
}
