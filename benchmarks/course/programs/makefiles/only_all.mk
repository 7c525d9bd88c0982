all:
	gcc -Wall -o bjdealer bjdealer.c cards.c
	gcc -Wall -o bjplayer bjplayer.c cards.c
