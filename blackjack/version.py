"""Which release this is. The package's metadata is made from this, and is slow to read back."""

VERSION = "0.2.0.dev0"


def version_line(program: str) -> str:
    """What `--version` prints."""
    package = "" if program == "bj-tourney" else " (bj-tourney)"
    return f"{program}{package} {VERSION}\n"
