/* Speaks the prompted protocol. It splits aces and eights, and doubles on 10 and 11. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int points(char rank) { return rank == 'A' ? 1 : rank <= '9' ? rank - '0' : 10; }

/* `hand` is like 8D,8S|AH, and `legal` like STAND,HIT,DOUBLE,SPLIT. */
static const char *choose(const char *hand, const char *legal) {
    const char *bar = strchr(hand, '|');
    int first = points(hand[0]), up = points(bar[1]), hard = 0, aces = 0;
    for (const char *card = hand; card < bar; card += 3) {
        hard += points(*card);
        aces += *card == 'A';
    }
    int soft = aces && hard <= 11, total = hard + 10 * soft;
    if (strstr(legal, "SPLIT") && (first == 1 || first == 8)) return "SPLIT";
    if (strstr(legal, "DOUBLE") && (total == 10 || total == 11) && up >= 2 && up <= 9)
        return "DOUBLE";
    int enough = soft ? 18 : up >= 2 && up <= 6 ? 13 : 17;
    return strstr(legal, "HIT") && total < enough ? "HIT" : "STAND";
}

int main(void) {
    const char *least_bet = getenv("BJ_MIN_BET");
    char line[1024], hand[128], legal[128];
    while (fgets(line, sizeof line, stdin)) {
        if (strncmp(line, "bet ", 4) == 0) puts(least_bet ? least_bet : "1");
        else if (strncmp(line, "insure ", 7) == 0) puts("NO");
        else if (sscanf(line, "move %127s %127s", hand, legal) == 2) puts(choose(hand, legal));
        fflush(stdout);
    }
    return 0;
}
