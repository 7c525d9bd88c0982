/* The best play for one who counts no cards, at a flat bet of 10. `bj-lab chart` prints it. */
#include "card.h"

char play4_name[7] = "Chart";

/* Stand, Hit, Double or suRrender, by your total and the dealer's card. */
static const char *const HARD[] = {
/*   23456789TA */
    "HHHHHHHHHH", /* 8 or less */
    "HHDDDHHHHH", /* 9 */
    "DDDDDDDDHH", /* 10 */
    "DDDDDDDDHH", /* 11 */
    "HHSSSHHHHR", /* 12 */
    "SSSSSHHHHR", /* 13 */
    "SSSSSHHHHR", /* 14 */
    "SSSSSHHHRR", /* 15 */
    "SSSSSHHRRR", /* 16 */
    "SSSSSSSSSR", /* 17 */
};
static const char *const SOFT[] = {
    "HHHHHHHHHH", /* 13 or less */
    "HHHHDHHHHH", /* 14 */
    "HHHDDHHHHH", /* 15 */
    "HHDDDHHHHH", /* 16 */
    "HDDDDHHHHH", /* 17 */
    "SDDDDSSHHH", /* 18 */
};

int play4_bet_init(int credit)
{
    return credit < 10 ? credit : 10;
}

int play4_hit_or_stand(const struct CARD mine[], int n, const struct CARD dealer[], int m)
{
    int total = sum_cards(mine, n), column = card_point_hard(dealer[0]) - 2;
    int aces_as_one = 0, i;
    char move;

    for (i = 0; i < n; i++)
        aces_as_one += card_point_soft(mine[i]);
    if (total != aces_as_one)
        move = total > 18 ? 'S' : SOFT[total < 13 ? 0 : total - 13][column];
    else
        move = total > 17 ? 'S' : HARD[total < 8 ? 0 : total - 8][column];
    return move == 'S' ? 0 : move == 'H' ? 1 : move == 'D' ? 2 : 3;
}

void play4_shuffle(void)
{
}

void play4_deal_one_card(const struct CARD cd)
{
}
