"""Turns a class's submissions into a players.toml. Start reading at `take_in.py`."""
