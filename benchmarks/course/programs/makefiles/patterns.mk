CFLAGS = -std=c99 -Wall -Wextra -O2
PROGRAMS = bjdealer bjplayer

.PHONY: all clean
all: $(PROGRAMS)

$(PROGRAMS): %: %.o cards.o
	$(CC) -o $@ $^

%.o: %.c cards.h
	$(CC) $(CFLAGS) -c $<

clean:
	$(RM) $(PROGRAMS) *.o
