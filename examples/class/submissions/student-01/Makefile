CFLAGS = -O2 -Wall

all: bjplayer bjdealer

bjplayer: bjplayer.c
	$(CC) $(CFLAGS) -o $@ $<

bjdealer: bjdealer.c cards.c cards.h
	$(CC) $(CFLAGS) -o $@ bjdealer.c cards.c
