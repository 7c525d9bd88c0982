# `make c` and `make java` build the players that need it; `make` builds both.
OUT ?= build
CFLAGS ?= -std=c99 -O2 -Wall -Wextra

.PHONY: all c java clean

all: c java
c: $(OUT)/ace_five $(OUT)/prompted $(OUT)/interrupted_read
java: $(OUT)/percent

vpath %.c faulty

$(OUT)/%: %.c | $(OUT)
	$(CC) $(CFLAGS) -o $@ $<

# bjdealer takes one file for each player. Without `exec`, SIGUSR1 would kill the shell.
$(OUT)/percent: Percent.java | $(OUT)
	javac -XDignore.symbol.file -d $(OUT) $<
	printf '#!/bin/sh\nexec java -XX:+UseSerialGC -cp "$$(dirname "$$0")" Percent "$$@"\n' > $@
	chmod +x $@

$(OUT):
	mkdir -p $@

clean:
	rm -f $(addprefix $(OUT)/,ace_five prompted interrupted_read percent Percent.class)
