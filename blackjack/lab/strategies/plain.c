/* A strategy to start from: it bets up to 3 chips, and hits below 17.
 *
 *   bj-lab run player4.c         watch it play
 *   bj-lab run player4.c T=0     learn how good it is
 *
 * card.h gives struct CARD (its fields are suit and value), Ndeck, card_point_soft(cd),
 * card_point_hard(cd), sum_cards(cards, n), with_ace(cards, n) and is_blackjack(cards, n).
 * Use printf as you like: bj-lab shows what you print.
 */
#include "card.h"

char play4_name[7] = "Plain";

/* Return this round's bet, from 1 to credit. */
int play4_bet_init(int credit)
{
    return credit < 3 ? credit : 3;
}

/* You hold n cards, and the dealer shows dealer[0].
 * Return 0 to stand, 1 to hit, 2 to double or 3 to surrender. */
int play4_hit_or_stand(const struct CARD mine[], int n, const struct CARD dealer[], int m)
{
    return sum_cards(mine, n) < 17 ? 1 : 0;
}

/* Called at each shuffle, the first included. */
void play4_shuffle(void)
{
}

/* Called once for every card that is shown, whoever gets it. */
void play4_deal_one_card(const struct CARD cd)
{
}
