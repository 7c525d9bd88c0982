/* A Hi-Lo counter. It plays the best chart, and bets 10 to 80 chips as the shoe grows rich in tens
 * and aces.
 */
#include "card.h"

enum { STAND, HIT, DOUBLE, SURRENDER };
enum { UNIT = 10, MOST_UNITS = 8 };

char play4_name[7] = "HiLo";

static int running_count; /* low cards seen, less tens and aces */
static int unseen;

void play4_shuffle(void)
{
    running_count = 0;
    unseen = 52 * Ndeck;
}

void play4_deal_one_card(const struct CARD cd)
{
    int points = card_point_hard(cd);
    running_count += (points <= 6) - (points >= 10);
    unseen--;
}

/* The ramp: 2 units at a true count of 1, 4 at 2, 6 at 3, and 8 from there on. */
int play4_bet_init(int credit)
{
    int true_count = running_count * 52 / unseen; /* for each deck that is left */
    int units = true_count < 1 ? 1 : 2 * true_count;
    int bet = UNIT * (units < MOST_UNITS ? units : MOST_UNITS);
    return bet < credit ? bet : credit;
}

/* In both of these, up is the dealer's card, from 2 to 11 for an ace. */
static int soft_move(int total, int up)
{
    if (total >= 19) return STAND;
    if (up <= 6 && up >= 3 && total + up >= 20) return DOUBLE;
    return total == 18 && up <= 8 ? STAND : HIT;
}

static int hard_move(int total, int up)
{
    if (total >= 18) return STAND;
    if (up == 11) return total >= 12 ? SURRENDER : HIT;
    if (total == 17) return STAND;
    if (total >= 15 && total + up >= 25) return SURRENDER;
    if (total >= 12) return up <= 6 && (total > 12 || up >= 4) ? STAND : HIT;
    if (total >= 10) return up <= 9 ? DOUBLE : HIT;
    return total == 9 && up >= 4 && up <= 6 ? DOUBLE : HIT;
}

int play4_hit_or_stand(const struct CARD mine[], int n, const struct CARD dealer[], int m)
{
    int total = sum_cards(mine, n), up = card_point_hard(dealer[0]);
    int rest = total, i;

    for (i = 0; i < n; i++)
        rest -= card_point_soft(mine[i]);
    return rest ? soft_move(total, up) : hard_move(total, up); /* 10 is left if an ace counts 11 */
}
