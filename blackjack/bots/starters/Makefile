# `make` builds the player that is written in C. Then uncomment its entry in players.toml.
CFLAGS = -std=c99 -O2 -Wall -Wextra

ace_five: ace_five.c
