"""Building entrants before a run, and checking that the host is not the cause of a failure."""
