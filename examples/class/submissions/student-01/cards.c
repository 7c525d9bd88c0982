#include "cards.h"

#include <stdlib.h>

static Card shoe[8 * 52];
static int size, used;

int card_value(char rank) {
    if (rank == 'A') return 11;
    return rank >= '2' && rank <= '9' ? rank - '0' : 10;
}

int hand_total(const Hand *hand) {
    int total = 0, aces = 0;
    for (int i = 0; i < hand->count; i++) {
        total += card_value(hand->cards[i].rank);
        if (hand->cards[i].rank == 'A') aces++;
    }
    for (; total > 21 && aces > 0; aces--) total -= 10;
    return total;
}

int is_natural(const Hand *hand) { return hand->count == 2 && hand_total(hand) == 21; }

void shuffle_shoe(int decks) {
    size = decks * 52;
    used = 0;
    for (int i = 0; i < size; i++) {
        shoe[i].rank = "23456789TJQKA"[i % 13];
        shoe[i].suit = "CDHS"[i / 13 % 4];
    }
    for (int i = size - 1; i > 0; i--) {
        int j = rand() % (i + 1);
        Card card = shoe[i];
        shoe[i] = shoe[j];
        shoe[j] = card;
    }
}

int cards_left(void) { return size - used; }

Card draw_card(Hand *hand) {
    if (used == size) shuffle_shoe(size / 52);
    return hand->cards[hand->count++] = shoe[used++];
}
