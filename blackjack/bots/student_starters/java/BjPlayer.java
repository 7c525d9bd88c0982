import java.io.IOException;

/**
 * A blackjack player. The dealer starts it as: BjPlayer num_players num_rounds num_decks chips
 *
 * For the rules and the protocol, run: bj-tourney manual protocol
 * Do the TODOs in order. Replace each call of todo() with your code, and then run `make check`.
 * If your course sets table limits, read them from the variables BJ_MIN_BET and BJ_MAX_BET.
 * Only bets and moves may go to System.out. Print everything else to System.err.
 */
public class BjPlayer {
    /** Stops at a step that is not written yet. The report of `make check` shows the message. */
    static void todo(String step) {
        System.err.println("TODO " + step);
        System.exit(1);
    }

    /** Plays one round, and returns the chips that you have after it. */
    static long playRound(long chips) throws IOException {
        // Nobody asks for the bet. Make sure that it is really sent, and does not wait in a buffer.
        todo("1: print a bet, from 1 to your chips");

        // A deal looks like 8S,5D|KC. If end of file comes instead, the game is over.
        // Use one reader of System.in for the whole game, because a reader reads ahead.
        todo("2: read your two cards and the dealer's up card");

        // You must count your own total. What is an ace worth? Do you answer at 21? And over 21?
        todo("3: print HIT and read a card, as often as you like, and then STAND");

        todo("4: read the result, and then the dealer's hand");

        // The dealer never tells you your chips. A natural pays more than another win.
        todo("5: work out your chips after this round");
        return chips;
    }

    public static void main(String[] args) throws IOException {
        if (args.length != 4) {
            System.err.println("usage: java BjPlayer num_players num_rounds num_decks chips");
            System.exit(2);
        }
        long chips = Long.parseLong(args[3]);

        // TODO 7: the dealer sends SIGUSR1 at each shuffle. Make sure that it does not kill you.
        // javac warns that the class for signals is an internal one. That does no harm.

        chips = playRound(chips);
        todo("6: play more rounds, and exit with status 0 at end of file or with no chips");

        // TODO 8: when every check passes, improve your moves. `make bench` measures them.
    }
}
