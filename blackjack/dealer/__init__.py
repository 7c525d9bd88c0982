"""The dealer, which plays a game at one table, and the seats that connect players to it."""
