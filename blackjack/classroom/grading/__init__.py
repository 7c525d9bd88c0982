"""From a players.toml to points, a gradebook and feedback. See docs/grading.md."""
