"""`bj-tourney check`: tests a player against the protocol, in scripted games at a real table."""
