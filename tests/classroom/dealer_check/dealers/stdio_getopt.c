/* A correct dealer, with stdio and getopt.
 *
 * Its choices: a path that cannot be run is refused; a bad bet is clamped and a bad move is a stand;
 * a dead player loses its stake; the up card comes first; a blocking wait(); the report is a table.
 */
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct { int cards[32], count; } Hand;
typedef struct { FILE *to, *from; pid_t pid; long chips, bet; int alive, hands; Hand hand; } Player;

static Player players[8];
static int shoe[8 * 52], size, next;

static void shuffle(void) {
    for (int i = 0; i < size; i++) shoe[i] = i % 52;
    for (int i = size - 1; i > 0; i--) {
        int j = rand() % (i + 1), card = shoe[i];
        shoe[i] = shoe[j];
        shoe[j] = card;
    }
    next = 0;
}

static void draw(Hand *hand) {
    if (next == size) shuffle();
    hand->cards[hand->count++] = shoe[next++];
}

static int value(const Hand *hand) {
    int sum = 0, aces = 0;
    for (int i = 0; i < hand->count; i++) {
        int rank = hand->cards[i] % 13;
        aces += rank == 12;
        sum += rank == 12 ? 11 : rank >= 8 ? 10 : rank + 2;
    }
    while (sum > 21 && aces-- > 0) sum -= 10;
    return sum;
}

static int natural(const Hand *hand) { return hand->count == 2 && value(hand) == 21; }

static void put_card(Player *p, int card, char after) {
    fprintf(p->to, "%c%c%c", "23456789TJQKA"[card % 13], "CDHS"[card / 13], after);
}

static char *hear(Player *p) {
    static char line[256];
    if (fgets(line, sizeof line, p->from)) return line;
    p->alive = 0;
    p->chips -= p->bet;
    return NULL;
}

static long number(const char *text, long low, long high, const char *what) {
    char *end;
    long n = strtol(text, &end, 10);
    if (*end || n < low || n > high) {
        fprintf(stderr, "Invalid %s: %s\n", what, text);
        exit(EXIT_FAILURE);
    }
    return n;
}

static void start(Player *p, char *path, int count, char **game) {
    int down[2], up[2];
    char seats[12];
    sprintf(seats, "%d", count);
    if (pipe(down) || pipe(up)) exit(EXIT_FAILURE);
    fcntl(down[1], F_SETFD, FD_CLOEXEC);
    fcntl(up[0], F_SETFD, FD_CLOEXEC);
    if ((p->pid = fork()) == 0) {
        dup2(down[0], 0);
        dup2(up[1], 1);
        close(down[0]);
        close(up[1]);
        execl(path, path, seats, game[0], game[1], game[2], (char *)NULL);
        _exit(127);
    }
    close(down[0]);
    close(up[1]);
    p->to = fdopen(down[1], "w");
    p->from = fdopen(up[0], "r");
    setvbuf(p->to, NULL, _IOLBF, 0);
    p->alive = 1;
}

static void play_round(int count) {
    Hand house = {{0}, 0};
    char *line;
    Player *p, *end = players + count;
    for (p = players; p < end; p++) {
        p->bet = p->hand.count = 0;
        if (!p->alive || !(line = hear(p))) continue;
        p->bet = atol(line);
        if (p->bet < 1) p->bet = 1;
        if (p->bet > p->chips) p->bet = p->chips;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (p = players; p < end; p++)
            if (p->alive) draw(&p->hand);
        draw(&house);
    }
    for (p = players; p < end; p++) {
        if (!p->alive) continue;
        put_card(p, p->hand.cards[0], ',');
        put_card(p, p->hand.cards[1], '|');
        put_card(p, house.cards[0], '\n');
        while (value(&p->hand) <= 21 && (line = hear(p)) && !strcmp(line, "HIT\n")) {
            draw(&p->hand);
            put_card(p, p->hand.cards[p->hand.count - 1], '\n');
        }
    }
    while (value(&house) < 17) draw(&house);
    if (size - next < 52) {
        shuffle();
        for (p = players; p < end; p++)
            if (p->alive) kill(p->pid, SIGUSR1);
    }
    for (p = players; p < end; p++) {
        if (!p->alive) continue;
        int mine = value(&p->hand), theirs = value(&house);
        long won;
        if (mine > 21) won = -p->bet;
        else if (natural(&p->hand)) won = natural(&house) ? 0 : p->bet * 3 / 2;
        else if (natural(&house)) won = -p->bet;
        else if (theirs > 21 || mine > theirs) won = p->bet;
        else won = mine == theirs ? 0 : -p->bet;
        fputs(mine > 21 ? "BUST\n" : won > 0 ? "WIN\n" : won ? "LOSS\n" : "TIE\n", p->to);
        for (int i = 0; i < house.count; i++)
            put_card(p, house.cards[i], i + 1 < house.count ? ',' : '\n');
        p->chips += won;
        p->hands++;
        p->alive = p->chips > 0;
    }
}

int main(int argc, char **argv) {
    unsigned seed = time(NULL) ^ getpid();
    for (int option; (option = getopt(argc, argv, "s:")) != -1;) {
        if (option != 's') return EXIT_FAILURE;
        seed = atoi(optarg);
    }
    int count = argc - optind - 3;
    if (count < 1 || count > 8) {
        fprintf(stderr, "Usage: %s [-s seed] rounds decks chips player...\n", argv[0]);
        return EXIT_FAILURE;
    }
    char **game = argv + optind, **paths = game + 3;
    long rounds = number(game[0], 1, 1000000000, "rounds");
    size = 52 * number(game[1], 2, 8, "decks");
    long chips = number(game[2], 1, 1000000000, "chips");
    for (int i = 0; i < count; i++)
        if (access(paths[i], X_OK)) {
            perror(paths[i]);
            return EXIT_FAILURE;
        }
    signal(SIGPIPE, SIG_IGN);
    srand(seed);
    shuffle();
    for (int i = 0; i < count; i++) {
        players[i].chips = chips;
        start(&players[i], paths[i], count, game);
    }
    while (rounds--) play_round(count);
    for (int i = 0; i < count; i++) {
        fclose(players[i].to);
        fclose(players[i].from);
    }
    while (wait(NULL) > 0) {}
    printf("+------+-------+------------+\n| Seat | Hands |      Chips |\n");
    for (int i = 0; i < count; i++)
        printf("| %4d | %5d | %10ld |\n", i + 1, players[i].hands, players[i].chips);
    printf("+------+-------+------------+\n");
    return 0;
}
