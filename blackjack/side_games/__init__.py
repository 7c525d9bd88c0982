"""Games other than blackjack."""
