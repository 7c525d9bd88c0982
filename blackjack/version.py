"""The version number. It is kept here because the package's metadata is slow to read."""

VERSION = "0.2.0"


def version_line(program: str) -> str:
    """Return the line that `--version` prints."""
    package = "" if program == "bj-tourney" else " (bj-tourney)"
    return f"{program}{package} {VERSION}\n"
