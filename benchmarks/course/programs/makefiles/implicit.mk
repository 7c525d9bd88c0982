CFLAGS = -std=gnu11 -Wall -g

all: bjplayer bjdealer

bjplayer: bjplayer.o cards.o
bjdealer: bjdealer.o cards.o
bjplayer.o bjdealer.o cards.o: cards.h
