
# The options that choose your course's rules and protocol, such as --rules casino.
GAME =

# To give bj-tourney more options: make bench OPTIONS="--html report.html"
.PHONY: all player dealer check bench check-dealer clean

# Does the player follow the protocol?
check: player
	bj-tourney check "$(PLAYER)" $(GAME) $(OPTIONS)

# How well does it play?
bench: player
	bj-tourney bench "$(PLAYER)" $(GAME) $(OPTIONS)

# Does the dealer follow the rules and the protocol?
check-dealer: dealer
	bj-tourney check-dealer "$(DEALER)" $(OPTIONS)
