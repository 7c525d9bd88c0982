"""From a folder of submissions, or a course's export, to a players.toml."""
