import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import sun.misc.Signal;

/** Plays blackjack with a flat bet. */
public class Player {
    static final int BET = 10;
    static final BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    static final PrintWriter out = new PrintWriter(System.out, true);
    static int total, aces;

    public static void main(String[] args) throws IOException {
        Signal.handle(new Signal("USR1"), signal -> {});
        long chips = Long.parseLong(args[3]);
        while (chips > 0) chips += playRound(Math.min(BET, chips));
    }

    /** Returns the chips won. */
    static long playRound(long bet) throws IOException {
        out.println(bet);
        String[] deal = hear().split("[,|]");
        int up = Cards.value(deal[2]);
        total = aces = 0;
        addCard(deal[0]);
        addCard(deal[1]);
        long prize = total == 21 ? bet * 3 / 2 : bet;
        while (total < chart(up)) {
            out.println("HIT");
            addCard(hear());
        }
        if (total <= 21) out.println("STAND");
        String result = hear();
        hear(); // the dealer's hand
        return result.equals("WIN") ? prize : result.equals("TIE") ? 0 : -bet;
    }

    static void addCard(String card) {
        total += Cards.value(card);
        if (card.startsWith("A")) aces++;
        while (total > 21 && aces > 0) {
            total -= 10;
            aces--;
        }
    }

    static int chart(int up) {
        if (aces > 0) return up >= 9 ? 19 : 18;
        if (up >= 7) return 17;
        return up >= 4 ? 12 : 13;
    }

    static String hear() throws IOException {
        String line = in.readLine();
        if (line == null) System.exit(0);
        return line.trim();
    }
}
