/* The soak's player. All that it does follows from its arguments and its cards.
 *
 *   player STAND_ON HABIT CUE num_players num_rounds num_decks chips
 *
 * HABIT is `honest`, `litter` (honest, but it leaves a child and a file), or a fault. CUE says when
 * the fault comes: at a first deal such as `AS,KD|5H`, or with `often` in about one game of four. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *habit, *cue;
static char line[256];

static int is(const char *name) { return strcmp(habit, name) == 0; }

static void say(const char *word) {
    puts(word);
    fflush(stdout);
}

static void hear(void) {
    if (!fgets(line, sizeof line, stdin)) exit(0);
    line[strcspn(line, "\n")] = 0;
}

static int points(char rank) { return rank == 'A' ? 1 : rank <= '9' ? rank - '0' : 10; }

static int total(int hard, int has_ace) { return has_ace && hard <= 11 ? hard + 10 : hard; }

static void sleep_for_ever(void) {
    for (;;) pause();
}

/* A child that holds the pipes open, outside the process group unless that is forbidden. */
static void litter(void) {
    if (fork() == 0) {
        setsid();
        sleep_for_ever();
    }
    const char *folder = getenv("TMPDIR");
    if (strcmp(folder, getenv("HOME")) == 0) { /* confined, so the folder is its own */
        char path[4096];
        snprintf(path, sizeof path, "%s/litter", folder);
        fclose(fopen(path, "w"));
    }
}

static int is_cued(int round) {
    if (strcmp(cue, "often") == 0) return line[0] == '7' && round % 5 == 0;
    return round == 1 && strcmp(cue, line) == 0;
}

/* Only an illegal bet has to wait for the next round. */
static void misbehave(void) {
    fputs("on purpose\n", stderr);
    if (is("crash")) raise(SIGSEGV);
    if (is("desert")) exit(7);
    if (is("babble")) say("PERHAPS");
    if (is("sleep")) sleep_for_ever();
    if (is("loop"))
        for (volatile int spin = 1; spin;) continue;
}

int main(int argc, char **argv) {
    if (argc != 8) return 2;
    habit = argv[2];
    cue = argv[3];
    signal(SIGUSR1, SIG_IGN);
    if (is("litter") || is("desert")) litter();
    const char *bet = "2";
    for (int round = 1;; round++) {
        say(bet);
        hear();
        if (is_cued(round)) {
            misbehave();
            bet = "999999999";
        }
        int hard = points(line[0]) + points(line[3]);
        int has_ace = line[0] == 'A' || line[3] == 'A';
        while (total(hard, has_ace) < atoi(argv[1])) {
            say("HIT");
            hear();
            hard += points(line[0]);
            has_ace |= line[0] == 'A';
        }
        if (hard <= 21) say("STAND");
        hear();
        hear();
    }
}
