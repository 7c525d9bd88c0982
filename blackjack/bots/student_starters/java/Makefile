# `make` builds the player, and the dealer too when you have written BjDealer.java.
JAVAC = javac -encoding UTF-8 -d classes -sourcepath .
PLAYER = java -XX:+UseSerialGC -cp classes BjPlayer
DEALER = java -XX:+UseSerialGC -cp classes BjDealer

all: player $(if $(wildcard BjDealer.java),dealer)

# javac finds the other files that each program uses.
player: BjPlayer.java
	$(JAVAC) $<

dealer: BjDealer.java
	$(JAVAC) $<

clean:
	rm -rf classes
