/* What real files do: C89, implicit declarations, everyday globals, talk, and a main left in. */
#include "card.h"

char play4_name[7] = "Sevenxx";
char after_the_name[] = "OVERRUN";

int count, deck[52 * Ndeck], read, write, open, close, index, signal, raise, kill, pipe, time;
int count; /* tentative, and again */
int round, free, optind = -5, environ, running, answer, total, points, step_display;
extern int Nhand;
static seen;

inline int twice(int x) { return 2 * x; }

half(x)
{
    int *as_pointer = x;
    char *other_type = as_pointer;
    if (x < 0) return;
    return x / 2;
}

int with_ace(const struct CARD cards[], int n) { return 0; }

play4_bet_init(credit)
int credit;
{
    int typed;
    step_display = 0;
    Nhand = 1;
    read = write = open = close = index = signal = raise = kill = pipe = time = running = -1;
    printf("7\n1\nstdin gives %d", scanf("%d", &typed));
    return declared_later(twice(half((int)floor(sqrt((double)credit)))));
}

int play4_hit_or_stand(struct CARD mine[], int n, struct CARD dealer[], int m)
{
    printf("3\n");
    fflush(stdout);
    return sum_cards(mine, n) < 17;
}

void play4_shuffle() { seen = 0; }

void play4_deal_one_card(struct CARD cd) { deck[seen++] = cd.value; }

declared_later(x) { return x > 0 ? 2 : 1; }

main() { puts("main was called"); }
