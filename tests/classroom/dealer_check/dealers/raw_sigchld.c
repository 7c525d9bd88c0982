/* A correct dealer, with read, write, atoi and a SIGCHLD handler.
 *
 * Its choices: bad arguments get status 255 and no message; a path that cannot be run is ignored; a
 * bad answer drops the player; a dead player keeps its stake; the hidden card comes first; the
 * report is one line, numbered from 0.
 */
#define _XOPEN_SOURCE 700
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define HOUSE 8

int n, decks, left, in[8], out[8], chips[8], bet[8], gone[8], held[9];
char deck[416][3], hand[9][32][3], buf[200];
pid_t pid[8];
volatile sig_atomic_t reaped;

void on_child(int sig) {
    int saved = errno;
    (void)sig;
    while (waitpid(-1, NULL, WNOHANG) > 0) reaped++;
    errno = saved;
}

void refill(void) {
    for (left = 0; left < decks * 52; left++) {
        deck[left][0] = "A23456789TJQK"[left % 13];
        deck[left][1] = "SHDC"[left / 13 % 4];
    }
}

/* Picks any card that is left, so the deck never needs to be put in order. */
char *give(int who) {
    if (left == 0) refill();
    int k = random() % left;
    strcpy(hand[who][held[who]], deck[k]);
    memmove(deck[k], deck[--left], 3);
    return hand[who][held[who]++];
}

int score(int who) {
    int sum = 0, ace = 0;
    for (int k = 0; k < held[who]; k++) {
        char r = hand[who][k][0];
        if (r == 'A') ace = 1;
        sum += r == 'A' ? 1 : r <= '9' ? r - '0' : 10;
    }
    return ace && sum < 12 ? sum + 10 : sum;
}

void drop(int i) {
    if (gone[i]) return;
    gone[i] = 1;
    close(in[i]);
    close(out[i]);
}

void say(int i, const char *text) {
    if (!gone[i] && write(out[i], text, strlen(text)) < 0) drop(i);
}

int get(int i) {
    for (int k = 0; !gone[i] && k < 199 && read(in[i], buf + k, 1) == 1; k++)
        if (buf[k] == '\n') {
            buf[k] = 0;
            return 1;
        }
    drop(i);
    return 0;
}

int main(int argc, char *argv[]) {
    srandom(time(NULL));
    if (argc > 2 && strcmp(argv[1], "-s") == 0) {
        srandom(atoi(argv[2]));
        argv += 2;
        argc -= 2;
    }
    n = argc - 4;
    if (n < 1 || n > 8) return -1;
    int rounds = atoi(argv[1]);
    decks = atoi(argv[2]);
    if (rounds < 1 || decks < 2 || decks > 8 || atoi(argv[3]) < 1) return -1;

    struct sigaction action = {.sa_handler = on_child, .sa_flags = SA_RESTART};
    sigaction(SIGCHLD, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    for (int i = 0; i < n; i++) {
        int a[2], b[2];
        if (pipe(a) < 0 || pipe(b) < 0 || (pid[i] = fork()) < 0) return -1;
        if (pid[i] == 0) {
            dup2(a[0], 0);
            dup2(b[1], 1);
            for (int fd = 3; fd < 64; fd++) close(fd);
            sprintf(buf, "%d", n);
            char *args[] = {argv[4 + i], buf, argv[1], argv[2], argv[3], NULL};
            execv(args[0], args);
            exit(1);
        }
        close(a[0]);
        close(b[1]);
        out[i] = a[1];
        in[i] = b[0];
        chips[i] = atoi(argv[3]);
    }

    refill();
    for (int r = 0; r < rounds; r++) {
        memset(held, 0, sizeof held);
        for (int i = 0; i < n; i++)
            if (get(i) && ((bet[i] = atoi(buf)) < 1 || bet[i] > chips[i])) drop(i);
        give(HOUSE);
        char *up = give(HOUSE);
        for (int i = 0; i < n; i++) {
            if (gone[i]) continue;
            give(i);
            give(i);
            sprintf(buf, "%s,%s|%s\n", hand[i][0], hand[i][1], up);
            say(i, buf);
        }
        for (int i = 0; i < n; i++)
            while (score(i) <= 21 && get(i) && strcmp(buf, "STAND") != 0) {
                if (strcmp(buf, "HIT") != 0 || score(i) == 21) drop(i);
                else {
                    say(i, give(i));
                    say(i, "\n");
                }
            }
        while (score(HOUSE) <= 16) give(HOUSE);
        int d = score(HOUSE) + (score(HOUSE) == 21 && held[HOUSE] == 2) * 100;
        int low = left < 52;
        if (low) refill();
        for (int i = 0; i < n; i++) {
            if (gone[i]) continue;
            if (low) kill(pid[i], SIGUSR1);
            int s = score(i) + (score(i) == 21 && held[i] == 2) * 100;
            if (score(i) > 21) say(i, "BUST\n"), chips[i] -= bet[i];
            else if (s == d) say(i, "TIE\n");
            else if (s == 121) say(i, "WIN\n"), chips[i] += bet[i] + bet[i] / 2;
            else if (s > d || score(HOUSE) > 21) say(i, "WIN\n"), chips[i] += bet[i];
            else say(i, "LOSS\n"), chips[i] -= bet[i];
            for (int k = 0; k < held[HOUSE]; k++) {
                say(i, hand[HOUSE][k]);
                say(i, k == held[HOUSE] - 1 ? "\n" : ",");
            }
            if (chips[i] == 0) drop(i);
        }
    }

    for (int i = 0; i < n; i++) printf("p%d=%d ", i, chips[i]);
    printf("\n");
    fflush(stdout);
    for (int i = 0; i < n; i++) drop(i);
    while (reaped < n) nanosleep(&(struct timespec){0, 1000000}, NULL);
    return 0;
}
