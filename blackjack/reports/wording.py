"""Words and figures that the HTML, Markdown and JUnit reports share."""

from collections.abc import Iterator, Sequence

from blackjack.execution.jobs import Record
from blackjack.game.rules import Game
from blackjack.odds import estimates
from blackjack.odds.best_possible import best_bet_gain, best_edge
from blackjack.odds.estimates import Estimate, Skill
from blackjack.reports.columns import EDGE, Figure
from blackjack.reports.report import Player, Report
from blackjack.runs.figures import BROKE
from blackjack.runs.state import RunState
from blackjack.text import counted, listed
from blackjack.tournament.matches import DecidedBy, Offence, Verdict

MATCH_DIGITS = 3  # of one match's edge, which may decide it
_WINNERS_NAMED = 3

BET_GAIN_MEANS = (
    "whether a player bets more when the cards that are left are good for it. "
    "Flat bets gain 0, and a working card count gains more."
)


def true_minus(number: str) -> str:
    """Write a formatted number with a minus sign in place of its hyphen."""
    return number.replace("-", "−")


def percent(share: float, digits: int = 2) -> str:
    """Format a share in percent, with a true minus sign."""
    return true_minus(estimates.percent(share, digits))


def percent_of(estimate: Estimate) -> str:
    """Format an estimate's value alone, with the digits that its interval supports."""
    return percent(estimate.value, estimate.digits)


def value_text(figure: Figure) -> str:
    """Return a figure without its ±. A number gets a true minus sign, and an empty cell a dash."""
    if figure.value is None:
        return "–"
    return figure.text if isinstance(figure.value, str) else true_minus(figure.text)


def figure_text(figure: Figure) -> str:
    return value_text(figure) + (f" ± {figure.half_width}" if figure.half_width else "")


def edge_text(player: Player) -> str:
    return figure_text(EDGE.figure(player))


def hands_behind_the_edge(skill: Skill) -> str:
    """Say how many hands the edge comes from, as `3,000 hands, after a warm-up of 1,000`."""
    hands, warm_up = counted(skill.measured.hands, "hand"), skill.hands - skill.measured.hands
    return f"{hands}, after a warm-up of {warm_up:,}" if warm_up else hands


def headline(report: Report) -> str:
    schedule = report.state.schedule
    winners = schedule.winners()
    if not schedule.finished:
        return "Standings so far"
    if not report.format.has_matches:
        if len(report.players) == 1:
            (player,) = report.players
            edge = f"an edge of {percent_of(player.edge)}" if player.edge else "no known edge"
            fails = ", and fails a gate" * player.failed_on_merit
            return f"{player.name} {'faulted' if player.offences else f'has {edge}{fails}'}"
        return f"{counted(len(report.players), 'entrant')}, ranked by edge"
    if len(winners) > _WINNERS_NAMED:
        return f"{len(winners):,} players share first place"
    if len(winners) > 1:
        return f"{listed(winners, 'and')} share first place"
    return f"{winners[0]} wins" if winners else "Nobody won"


def unfinished_notice(report: Report) -> str:
    """Return a warning that the run has not finished, or an empty string if it has."""
    schedule = report.state.schedule
    if schedule.finished:
        return ""
    if not report.format.has_matches:
        return "This run has not finished, so edges and ranks may change."
    decided = f"{schedule.total - schedule.undecided:,} of {schedule.total:,}"
    return f"This run has not finished, so ranks may change. Matches decided: {decided}."


def settings_line(report: Report) -> str:
    settings = report.state.settings
    decided = f", matches decided by {settings.decide_by}" * report.format.has_matches
    return f"{game_line(settings.game)}{decided}. {seed_words(report.state)}."


def seed_words(state: RunState) -> str:
    return "Names are pseudonyms" if state.shown_seed is None else f"Seed {state.shown_seed}"


def game_line(game: Game) -> str:
    games = f"games of {counted(game.rounds, 'round')} from {counted(game.chips, 'chip')}"
    return ", ".join([game.rules_and_decks.capitalize(), games, *limits_words(game)])


def match_ending(record: Record, verdict: Verdict, names: Sequence[str]) -> Iterator[str]:
    """Yield the sentences that end a replay. Notes are indented, and the verdict comes last."""
    for name, chips, seat in zip(names, record.outcome.scores or (), record.seats, strict=True):
        edge = seat.skill.mean_edge
        played = "" if edge is None else f", at an edge of {estimates.percent(edge, MATCH_DIGITS)}"
        hands = counted(seat.skill.hands, "hand")
        yield f"{name} ends with {counted(chips, 'chip')} after {hands}{played}."
        yield from (f"  {note}" for note in seat.corrections.notes())
    if record.restarts:
        yield f"It went broke and was started again {counted(record.restarts, 'time')}."
    if verdict.winner and verdict.decided_by:
        winner = names[record.pairing.players.index(verdict.winner)]
        yield f"{winner} wins {verdict.decided_by.phrase}."
    elif len(names) > 1:
        yield "Nobody wins: each player faulted, or was disqualified later."


def figures_legend(state: RunState) -> str:
    """Explain the figures that decided the matches. Rare kinds are explained only if they occur."""
    ways = {outcome.decided_by for _, outcome in state.schedule.played.values()}
    usual = {
        "chips": "Each figure is the player's chips at the end of that match.",
        "edge": "Each figure is the player's edge in that match. The higher edge wins, even with "
        "fewer chips.",
    }
    rare = {
        DecidedBy.SURVIVAL: f'"{BROKE} 37" means that the player ran out of chips in round 37. '
        "The player that lasts longer wins.",
        DecidedBy.COIN: "If the figures are equal, a coin toss decides.",
    }
    return " ".join([usual[state.settings.decide_by], *(rare[way] for way in rare if way in ways)])


def survival_note(state: RunState) -> str:
    """Say how many matches by edge were lost by going broke, or return "" if none was."""
    ways = [outcome.decided_by for _, outcome in state.schedule.played.values()]
    if state.settings.decide_by != "edge" or not (lost := ways.count(DecidedBy.SURVIVAL)):
        return ""
    matches = counted(lost, "match", "matches")
    return f"In {matches}, a player ran out of chips, and so it lost whatever its edge was."


def betting_verdict(skill: Skill) -> str:
    """Say whether a player's card count works, or return "" unless that is far beyond chance."""
    gain, chips = skill.bet_gain, skill.chips_per_hand
    if not (gain and chips) or abs(gain.value) <= gain.high - gain.low:
        return ""
    if gain.value < 0:
        return "bets more when the cards are bad for it. If it counts cards, check the count's sign"
    wins = "wins" if chips.low > 0 else "still loses" if chips.high < 0 else "may win or lose"
    return f"bets more when the cards are good for it, so its count works. It {wins} chips"


def rules_in_words(game: Game) -> list[str]:
    """Describe the rules in short sentences, for a reader who does not know the keys."""
    doubles = {
        "never": "You cannot double.",
        "any-time": "You may double on any number of cards.",
        "two-cards": "You may double on any two cards.",
    }.get(
        game.double, f"You may double on two cards that total {game.double.replace('-', ' to ')}."
    )
    surrenders = {
        "never": "",
        "any-time": "You may surrender at any time.",
        "late": "You may surrender as your first move, but a dealer's natural still takes all.",
    }[game.surrender]
    splits = game.split_hands > 1
    may_not_double = splits and game.double != "never" and not game.double_after_split
    sentences = [
        f"A natural pays {game.natural_pays}.",
        f"The dealer {'hits' if game.hit_soft_17 else 'stands on'} soft 17, and "
        f"{'peeks' if game.peek else 'does not peek'} for a natural.",
        doubles,
        f"You may split to {game.split_hands} hands." * splits,
        "You cannot double after a split." * may_not_double,
        f"Split aces get one card each{', and may be split again' * game.resplit_aces}." * splits,
        surrenders,
        "Insurance is offered." * game.insurance,
    ]
    return [sentence for sentence in sentences if sentence]


def limits_words(game: Game) -> list[str]:
    """Return the table's limits as one item for a list of settings, or none without limits."""
    most = f"to {game.max_bet:,}" if game.max_bet else "or more"
    return [f"bets of {game.min_bet:,} {most}"] if game.has_limits else []


def best_edge_line(report: Report) -> str:
    best = percent(report.best_edge, report.digits)
    return f"The best chart has an edge of {best}; only a card counter does better."


def best_bettor_line(game: Game) -> str:
    """Say how much any bettor can gain, and whether that is enough to win."""
    if (gain := best_bet_gain(game)) is None:
        return "This table has no max_bet, so a counter can gain more just by betting higher."
    total = best_edge(game) + gain
    outcome = "still loses" if total < 0 else "wins"
    return (
        f"With {limits_words(game)[0]}, the best possible bet gain is {percent(gain)}. A player "
        f"with that gain and the best chart {outcome} {abs(total):.2%} of the chips that it bets."
    )


def tags(player: Player, report: Report) -> list[str]:
    """Return the labels that stand beside a player's name, such as "winner"."""
    standing, forgiven = player.standing, player.forgiven_faults
    applies = {
        "winner": player.won and report.format.has_matches,
        report.format.disqualified_word: standing.disqualified,
        f"{forgiven:,} forgiven": forgiven,
        "failed": player.failure and not standing.disqualified,
    }
    return [tag for tag, wanted in applies.items() if wanted]


def fault_place(offence: Offence) -> str:
    """Describe a fault as `timeout, match 12, forgiven`. Anonymous reports may omit the match."""
    match = [f"match {offence.match}"] if offence.match else []
    return ", ".join([offence.fault.kind, *match, *([] if offence.disqualifies else ["forgiven"])])


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
