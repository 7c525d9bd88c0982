# `make` looks for syntax errors in the player, and in the dealer when you have written bjdealer.py.
PLAYER = python3 bjplayer.py
DEALER = python3 bjdealer.py

all: player $(if $(wildcard bjdealer.py),dealer)

player: bjplayer.py
	python3 -m py_compile $<

dealer: bjdealer.py
	python3 -m py_compile $<

clean:
	rm -rf __pycache__
