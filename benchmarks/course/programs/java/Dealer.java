import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Deals blackjack to one to eight players, each a child process on two pipes. */
public class Dealer {
    static final List<Seat> seats = new ArrayList<>();
    static final Random random = new Random();
    static List<String> shoe;
    static int decks;

    static class Seat {
        Process process;
        PrintWriter to;
        BufferedReader from;
        List<String> hand;
        long chips, bet;
        boolean playing = true;

        Seat(long chips, String... command) throws IOException {
            this.chips = chips;
            ProcessBuilder builder = new ProcessBuilder(command);
            process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
            to = new PrintWriter(process.getOutputStream(), true);
            from = new BufferedReader(new InputStreamReader(process.getInputStream()));
        }

        /** The player's next line, or "" if it has gone. */
        String hear() {
            try {
                String line = from.readLine();
                return line == null ? "" : line.trim();
            } catch (IOException e) {
                return "";
            }
        }

        void drop() {
            playing = false;
            to.close();
        }

        void takeBet() {
            try {
                bet = Long.parseLong(hear());
            } catch (NumberFormatException e) {
                bet = 0;
            }
            if (bet < 1 || bet > chips) drop();
        }

        void playHand(String up) {
            hand = new ArrayList<>(List.of(draw(), draw()));
            to.println(String.join(",", hand) + "|" + up);
            while (playing && Cards.total(hand) <= 21) {
                String move = hear();
                if (move.equals("STAND")) break;
                if (move.equals("HIT")) {
                    hand.add(draw());
                    to.println(hand.get(hand.size() - 1));
                } else {
                    chips -= bet;
                    drop();
                }
            }
        }

        void settle(List<String> house) {
            String result = resultOf(hand, house);
            if (result.equals("WIN")) chips += Cards.isNatural(hand) ? bet * 3 / 2 : bet;
            else if (!result.equals("TIE")) chips -= bet;
            to.println(result);
            to.println(String.join(",", house));
            if (chips == 0) drop();
        }

        void signal() throws IOException, InterruptedException {
            new ProcessBuilder("kill", "-USR1", Long.toString(process.pid())).start().waitFor();
        }
    }

    static String draw() {
        if (shoe.isEmpty()) shoe = Cards.shuffled(decks, random);
        return shoe.remove(shoe.size() - 1);
    }

    static String resultOf(List<String> hand, List<String> house) {
        int mine = Cards.total(hand), theirs = Cards.total(house);
        if (mine > 21) return "BUST";
        if (Cards.isNatural(hand)) return Cards.isNatural(house) ? "TIE" : "WIN";
        if (Cards.isNatural(house)) return "LOSS";
        if (theirs > 21 || mine > theirs) return "WIN";
        return mine == theirs ? "TIE" : "LOSS";
    }

    static void playRound() throws IOException, InterruptedException {
        for (Seat seat : seats) if (seat.playing) seat.takeBet();
        List<String> house = new ArrayList<>(List.of(draw(), draw()));
        for (Seat seat : seats) if (seat.playing) seat.playHand(house.get(0));
        while (Cards.total(house) < 17) house.add(draw());
        if (shoe.size() < 52) {
            shoe = Cards.shuffled(decks, random);
            for (Seat seat : seats) if (seat.playing) seat.signal();
        }
        for (Seat seat : seats) if (seat.playing) seat.settle(house);
    }

    static void usage() {
        System.err.println("usage: Dealer [-s seed] num_rounds num_decks chips player...");
        System.exit(1);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length > 1 && args[0].equals("-s")) {
            random.setSeed(Long.parseLong(args[1]));
            args = Arrays.copyOfRange(args, 2, args.length);
        }
        int count = args.length - 3;
        if (count < 1 || count > 8) usage();
        int rounds = Integer.parseInt(args[0]);
        decks = Integer.parseInt(args[1]);
        long chips = Long.parseLong(args[2]);
        if (decks < 2 || decks > 8) usage();
        if (rounds < 1 || chips < 1) usage();

        for (int i = 0; i < count; i++) {
            seats.add(new Seat(chips, args[3 + i], "" + count, args[0], args[1], args[2]));
        }
        shoe = Cards.shuffled(decks, random);
        for (int round = 0; round < rounds; round++) playRound();

        for (Seat seat : seats) seat.drop();
        for (Seat seat : seats) seat.process.waitFor();
        System.out.println("Final chips");
        for (int i = 0; i < count; i++) {
            System.out.println("Player " + (i + 1) + " has " + seats.get(i).chips + " chips");
        }
    }
}
