CFLAGS = -O2 -Wall

bjplayer: bjplayer.c
	$(CC) $(CFLAGS) -o $@ $<
