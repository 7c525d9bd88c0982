"""What a terminal or a CI log shows of a run. Everything is drawn as a list of `Line`s."""
