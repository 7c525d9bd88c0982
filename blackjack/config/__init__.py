"""Turns players.toml and command lines into `Settings`."""
