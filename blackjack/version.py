"""What `--version` prints."""


def version_line(program: str) -> str:
    from importlib import metadata

    package = "" if program == "bj-tourney" else " (bj-tourney)"
    return f"{program}{package} {metadata.version('bj-tourney')}\n"
