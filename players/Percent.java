import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Bets one percent of its chips. It hits below 13 against a weak up card, or else below 17. */
public class Percent {
    private static final BufferedReader DEALER =
            new BufferedReader(new InputStreamReader(System.in));

    public static void main(String[] args) throws IOException {
        Signal.handle(new Signal("USR1"), SignalHandler.SIG_IGN);
        for (long chips = Long.parseLong(args[3]); chips > 0; ) {
            chips += playRound(Math.max(1, chips / 100));
        }
    }

    /** Returns the chips won. A loss is a negative number. */
    private static long playRound(long bet) throws IOException {
        say(Long.toString(bet));
        String deal = hear(); // 9D,3C|TH
        StringBuilder ranks = new StringBuilder().append(deal.charAt(0)).append(deal.charAt(3));
        long prize = total(ranks) == 21 ? bet * 3 / 2 : bet;
        int standOn = "23456".indexOf(deal.charAt(6)) >= 0 ? 13 : 17;
        while (total(ranks) < standOn) {
            say("HIT");
            ranks.append(hear().charAt(0));
        }
        if (total(ranks) <= 21) {
            say("STAND");
        }
        String result = hear();
        hear(); // the dealer's hand
        return result.equals("WIN") ? prize : result.equals("TIE") ? 0 : -bet;
    }

    private static int total(StringBuilder ranks) {
        int hard = 0;
        for (int at = 0; at < ranks.length(); at++) {
            hard += Math.min("A23456789TJQK".indexOf(ranks.charAt(at)) + 1, 10);
        }
        return ranks.indexOf("A") >= 0 && hard <= 11 ? hard + 10 : hard;
    }

    private static void say(String answer) {
        System.out.println(answer);
        System.out.flush();
    }

    private static String hear() throws IOException {
        String line = DEALER.readLine();
        if (line == null) {
            System.exit(0);
        }
        return line;
    }
}
