"""`bj-poker`: one game of pair poker."""

import secrets

from blackjack.cli.app import emit, new_app, run_app
from blackjack.cli.options import Seed, Version
from blackjack.config import fields
from blackjack.side_games.poker import game_lines
from blackjack.tournament.seeds import SEED_BITS

app = new_app()


@app.command()
def bj_poker(seed: Seed = None, version: Version = False) -> None:
    """Shuffle a deck, deal five hands of five cards, and find the highest pair."""
    number = fields.argument("--seed", seed, fields.seed)
    lines = game_lines(secrets.randbits(SEED_BITS) if number is None else number)
    emit("".join(f"{line}\n" for line in lines))


def main() -> None:
    run_app(app, "bj-poker")
