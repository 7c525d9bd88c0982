/* card.h: the cards of bj-lab, for a strategy in C.
 *
 * A strategy is one file without a main. It defines these, and bj-lab calls them:
 *
 *   char play4_name[7];
 *   int  play4_bet_init(int credit);
 *   int  play4_hit_or_stand(const struct CARD mine[], int n, const struct CARD dealer[], int m);
 *   void play4_shuffle(void);
 *   void play4_deal_one_card(const struct CARD cd);
 */
#ifndef CARD_H
#define CARD_H

#include <stdio.h>

/* The number of decks in the shoe. bj-lab sets it when it compiles your strategy. */
#ifndef Ndeck
#define Ndeck 4
#endif

enum CARDSUIT { SPADE, HEART, DIAMOND, CLUB, DOWN };
enum CARDVALUE { ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, NONE };

struct CARD {
    enum CARDSUIT suit;
    enum CARDVALUE value;
};

/* A card's points. An ace is 1 in the first, and 11 in the second. */
int card_point_soft(const struct CARD);
int card_point_hard(const struct CARD);

/* Each of these takes an array of cards, and how many cards are in it. */
int sum_cards(const struct CARD[], int);    /* the total; an ace is 11 unless that passes 21 */
int with_ace(const struct CARD[], int);     /* 1 if any is an ace, else 0 */
int is_blackjack(const struct CARD[], int); /* 1 for two cards that make 21, else 0 */

#endif
