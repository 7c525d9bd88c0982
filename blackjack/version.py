"""Which release this is."""


def version() -> str:
    from importlib import metadata

    return metadata.version("bj-tourney")


def version_line(program: str) -> str:
    """What `--version` prints."""
    package = "" if program == "bj-tourney" else " (bj-tourney)"
    return f"{program}{package} {version()}\n"
