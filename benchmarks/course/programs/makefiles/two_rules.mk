CC = gcc
CFLAGS = -Wall -g

all: bjdealer bjplayer

bjdealer: bjdealer.c cards.c cards.h
	$(CC) $(CFLAGS) -o bjdealer bjdealer.c cards.c

bjplayer: bjplayer.c cards.c cards.h
	$(CC) $(CFLAGS) -o bjplayer bjplayer.c cards.c

clean:
	rm -f bjdealer bjplayer
