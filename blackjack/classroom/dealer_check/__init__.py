"""`bj-tourney check-dealer`: tests a dealer, with players that log everything they receive."""
