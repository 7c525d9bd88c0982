# `make` builds the player, and the dealer too when you have written bjdealer.c.
CFLAGS = -std=gnu11 -O2 -g -Wall -Wextra
LDLIBS = -lm
PLAYER = ./bjplayer
DEALER = ./bjdealer

all: player $(if $(wildcard bjdealer.c),dealer)
player: bjplayer
dealer: bjdealer

# If a program needs more .c files, add them to its line.
bjplayer: bjplayer.c $(wildcard *.h)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

bjdealer: bjdealer.c $(wildcard *.h)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

clean:
	rm -rf bjplayer bjdealer *.dSYM
