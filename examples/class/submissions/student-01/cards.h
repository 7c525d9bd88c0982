#ifndef CARDS_H
#define CARDS_H

#define MAX_HAND 24

typedef struct {
    char rank, suit;
} Card;

typedef struct {
    Card cards[MAX_HAND];
    int count;
} Hand;

int card_value(char rank);
int hand_total(const Hand *hand);
int is_natural(const Hand *hand);

void shuffle_shoe(int decks);
int cards_left(void);
Card draw_card(Hand *hand);

#endif
