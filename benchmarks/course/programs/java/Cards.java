import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Cards, as text such as "TH". */
public class Cards {
    static int value(String card) {
        char rank = card.charAt(0);
        if (rank == 'A') return 11;
        return Character.isDigit(rank) ? rank - '0' : 10;
    }

    static int total(List<String> hand) {
        int total = 0;
        for (String card : hand) total += value(card);
        for (String card : hand) {
            if (value(card) == 11 && total > 21) total -= 10;
        }
        return total;
    }

    static boolean isNatural(List<String> hand) {
        return hand.size() == 2 && total(hand) == 21;
    }

    static List<String> shuffled(int decks, Random random) {
        List<String> shoe = new ArrayList<>();
        for (int i = 0; i < decks * 52; i++) {
            shoe.add("" + "23456789TJQKA".charAt(i % 13) + "CDHS".charAt(i / 13 % 4));
        }
        Collections.shuffle(shoe, random);
        return shoe;
    }
}
